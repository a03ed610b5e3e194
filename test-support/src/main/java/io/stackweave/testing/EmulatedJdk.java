package io.stackweave.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The JDKs of the emulated AArch64 machines, which {@code scripts/aarch64/fetch} unpacks. A machine
 * boots for each command. It sees the test's folder as {@code /job}, and the project as it is here.
 */
public enum EmulatedJdk {
  JDK17(17, "bookworm"),
  JDK21(21, "trixie"),
  JDK25(25, "trixie");

  /** Tests that take minutes run only if this property is set, as scripts/aarch64/test does. */
  public static final String LONG_RUN = "aarch64.long";

  /** Opening a jar takes long there, so the class path has only what child programs use. */
  private static final Pattern USED =
      Pattern.compile(
          ".*/(classes|test-classes|(jna|caffeine|xz|jspecify|junit-jupiter-api|asm|assertj-core|opentest4j|stackweave)-[^/]*)");

  private final int feature;
  private final String suite;

  EmulatedJdk(int feature, String suite) {
    this.feature = feature;
    this.suite = suite;
  }

  public int feature() {
    return feature;
  }

  /** The machine's files, as this machine sees them. */
  public Path root() {
    Path root = Oracles.cacheDirectory().resolve("aarch64-" + suite + "/root");
    Oracles.require(
        Files.isDirectory(root), "The AArch64 machine (scripts/aarch64/fetch " + suite + ")");
    return root;
  }

  /** Boots the machine and runs a shell script on it. */
  public Command boot(Path folder, String script) {
    root();
    Oracles.program("qemu-system-aarch64");
    return Command.of(Oracles.projectRoot().resolve("scripts/aarch64/boot"), suite, folder, script);
  }

  /** The words, for a script, that start the launcher. */
  public String java(Object... arguments) {
    return "/usr/lib/jvm/java-"
        + feature
        + "-openjdk-arm64/bin/java --enable-native-access=ALL-UNNAMED -XX:ErrorFile=/job/hs_err.log"
        + " -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote "
        + quoted(Stream.of(arguments));
  }

  /** The words that run a class from the tests' own class path. */
  public String main(List<String> jvmFlags, Class<?> main, Object... arguments) {
    String classPath =
        Pattern.compile(":")
            .splitAsStream(System.getProperty("java.class.path"))
            .filter(USED.asMatchPredicate())
            .collect(Collectors.joining(":"));
    return java(jvmFlags.toArray())
        + " "
        + quoted(Stream.concat(Stream.of("-cp", classPath, main.getName()), Stream.of(arguments)));
  }

  /**
   * Compiles a C fixture into the test's folder, with signed return addresses, and returns its path
   * on the machine.
   */
  public static String library(Path folder, String resource, String name, String... flags) {
    NativeLibraries.compiler(
            Oracles.program(
                resource.endsWith(".c") ? "aarch64-linux-gnu-gcc" : "aarch64-linux-gnu-g++"),
            resource,
            folder.resolve(name))
        .with("-mbranch-protection=standard")
        .with((Object[]) flags)
        .run();
    return "/job/" + name;
  }

  private static String quoted(Stream<?> words) {
    return words
        .map(word -> "'" + String.valueOf(word).replace("'", "'\\''") + "'")
        .collect(Collectors.joining(" "));
  }
}
