package io.stackweave.testing;

import java.nio.file.Path;

/**
 * Compiles the tests' C and C++ fixtures, optimized and without frame pointers, as released
 * libraries are.
 */
public final class NativeLibraries {
  private NativeLibraries() {}

  /**
   * Builds a resource of the test class path into {@code target/fixtures}, and returns the
   * library's path.
   */
  public static synchronized Path build(String resource, String libraryName, String... flags) {
    Path library = Path.of("target", "fixtures", libraryName).toAbsolutePath();
    if (library.toFile().lastModified() <= source(resource).toFile().lastModified()) {
      library.toFile().getParentFile().mkdirs();
      compiler(Oracles.program(resource.endsWith(".c") ? "gcc" : "g++"), resource, library)
          .with((Object[]) flags)
          .run();
    }
    return library;
  }

  static Command compiler(Path program, String resource, Path library) {
    Path include = Path.of(System.getProperty("java.home"), "include");
    return Command.of(program, "-O2", "-g", "-fomit-frame-pointer", "-fno-optimize-sibling-calls")
        .with("-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-pthread")
        .with("-I" + include, "-I" + include.resolve("linux"), "-o", library, source(resource));
  }

  private static Path source(String resource) {
    return Path.of("target", "test-classes", resource).toAbsolutePath();
  }
}
