package io.stackweave.stacks;

import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Stacks on the releases that scripts/every-jdk names. Without it, JDK 24 stands for the releases
 * between the long-term ones.
 */
class EveryJdkTest {
  record Installed(int release, Path home) {
    Command main(List<String> flags, Class<?> main, Object... arguments) {
      return Command.of(home.resolve("bin/java"), "--enable-native-access=ALL-UNNAMED")
          .with(Stacks.ALL_INLINING.toArray())
          .with(flags.toArray())
          .with("-cp", System.getProperty("java.class.path"), main.getName())
          .with(arguments);
    }
  }

  static Stream<Installed> jdks() {
    String homes = System.getProperty("jdk.homes");
    return homes == null
        ? Stream.of(new Installed(24, Jdk.JDK24.home()))
        : Stream.of(homes.split(":"))
            .map(pair -> pair.split("=", 2))
            .map(pair -> new Installed(Integer.parseInt(pair[0]), Path.of(pair[1])));
  }

  static Stream<Installed> jdksThatLoadStackweave() {
    return jdks().filter(jdk -> jdk.release() >= 17);
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("jdksThatLoadStackweave")
  void everyFrameOfMixedStacksIsInOrder(Installed jdk) {
    jdk.main(List.of("--enable-preview"), MixedStacks.class, Natives.build()).run();
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("jdksThatLoadStackweave")
  @EnabledIfSystemProperty(named = "jdk.thorough", matches = "true")
  void noFrameIsWrong(Installed jdk, @TempDir Path empty) {
    jdk.main(
            List.of(
                "-XX:+ShowHiddenFrames",
                "-XX:CompileCommand=BackgroundCompilation,*ParkedThreads::*,false"),
            ParkedThreads.class,
            Natives.build())
        .run();
    List<String> crowded =
        List.of("-XX:ReservedCodeCacheSize=8m", "-Xmx512m", "-XX:+ExplicitGCInvokesConcurrent");
    System.out.print(
        "JDK "
            + jdk.release()
            + ": "
            + jdk.main(crowded, CallGraphOracle.class, 1_000, empty).run());
  }
}
