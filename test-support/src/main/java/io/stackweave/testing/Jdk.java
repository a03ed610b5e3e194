package io.stackweave.testing;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The JDKs that child JVMs run on. {@code JAVA21_HOME} and its like override the search. */
public enum Jdk {
  JDK8(8),
  JDK11(11),
  JDK17(17),
  JDK21(21),
  JDK24(24),
  JDK25(25);

  /** The long-term releases that can load Stackweave. {@link LongTermJdks} runs a test on each. */
  public static final List<Jdk> LONG_TERM = List.of(JDK17, JDK21, JDK25);

  private final int feature;

  Jdk(int feature) {
    this.feature = feature;
  }

  public int feature() {
    return feature;
  }

  public Path home() {
    Optional<Path> home = candidates().filter(this::isThisRelease).findFirst();
    Oracles.require(home.isPresent(), "JDK " + feature);
    return home.orElseThrow();
  }

  public Path tool(String name) {
    return home().resolve("bin").resolve(name);
  }

  /** A command that starts this JDK's launcher, with native access allowed. */
  public Command java(Object... arguments) {
    return Command.of(tool("java"))
        .with(feature < 17 ? new Object[0] : new Object[] {"--enable-native-access=ALL-UNNAMED"})
        .with("-XX:ErrorFile=" + Path.of("target").toAbsolutePath() + "/hs_err_pid%p.log")
        .with(arguments);
  }

  /** A command that runs a class from the tests' own class path. */
  public Command main(List<String> jvmFlags, Class<?> main, Object... arguments) {
    return java(jvmFlags.toArray())
        .with(byCommand() ? new Object[] {"-Dway=command"} : new Object[0])
        .with("-cp", System.getProperty("java.class.path"), main.getName())
        .with(arguments);
  }

  /** Whether the tests of accuracy are to sample as a command does, from a second JVM. */
  public static boolean byCommand() {
    return "command".equals(System.getProperty("way"));
  }

  private Stream<Path> candidates() {
    File[] installed =
        Objects.requireNonNullElse(new File("/usr/lib/jvm").listFiles(), new File[0]);
    return Stream.of(
            Stream.ofNullable(System.getenv("JAVA" + feature + "_HOME")).map(Path::of),
            Stream.of(
                Path.of(System.getProperty("java.home")),
                Oracles.cacheDirectory().resolve("jdk" + feature + "/lib/jvm"),
                Oracles.cacheDirectory().resolve("jdk" + feature)),
            Stream.of(installed).map(File::toPath).sorted())
        .flatMap(Function.identity());
  }

  private boolean isThisRelease(Path home) {
    try {
      return Pattern.compile("JAVA_VERSION=\"(1\\.)?" + feature + "\\b")
          .matcher(Files.readString(home.resolve("release")))
          .find();
    } catch (IOException noReleaseFile) {
      // The packages of some releases lack that file, so the cache goes by name.
      return home.startsWith(Oracles.cacheDirectory().resolve("jdk" + feature))
          && Files.isExecutable(home.resolve("bin/java"));
    }
  }
}
