package io.stackweave.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;

/**
 * Outside programs that tests compare against. A missing one skips the test, and fails it in CI.
 */
public final class Oracles {
  private Oracles() {}

  /** Where the scripts in {@code .ci/oracles} put what no system package provides. */
  public static Path cacheDirectory() {
    String base = System.getenv("XDG_CACHE_HOME");
    return (base == null ? Path.of(System.getProperty("user.home"), ".cache") : Path.of(base))
        .resolve("stackweave");
  }

  /** The repository's top folder. */
  public static Path projectRoot() {
    return Path.of(System.getProperty("project.root", "..")).toAbsolutePath().normalize();
  }

  public static void require(boolean present, String what) {
    if (!present && "true".equals(System.getenv("CI"))) {
      throw new AssertionError(what + " is missing; .ci/run must install it");
    }
    if (!present) {
      System.out.println("SKIPPED: " + what + " is missing");
    }
    Assumptions.assumeTrue(present, what + " is missing");
  }

  /**
   * Finds a program in the cache directory's {@code bin} or on the path, and puts it in this test's
   * {@link Toolbox}, where other programs find it too.
   */
  public static Path program(String name) {
    Optional<Path> found =
        find(name, cacheDirectory().resolve("bin") + ":" + System.getenv("PATH"));
    require(found.isPresent(), name);
    Toolbox.grant(found.orElseThrow());
    return found.orElseThrow();
  }

  /** Skips the test unless a child that crashes can leave a core file in its own folder. */
  public static void assumeCoreFiles() throws IOException {
    String pattern = Files.readAllLines(Path.of("/proc/sys/kernel/core_pattern")).get(0);
    boolean allowed = Command.of("bash", "-c", "ulimit -Hc").run().startsWith("unlimited");
    Assumptions.assumeTrue(
        allowed && pattern.matches("core[^/]*"), "the kernel writes no core file here");
  }

  static Optional<Path> find(String name, String path) {
    return Pattern.compile(":")
        .splitAsStream(path)
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst();
  }
}
