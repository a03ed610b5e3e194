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
    Path source = Path.of("target", "test-classes", resource).toAbsolutePath();
    if (library.toFile().lastModified() <= source.toFile().lastModified()) {
      library.toFile().getParentFile().mkdirs();
      Path include = Path.of(System.getProperty("java.home"), "include");
      Command.of(
              Oracles.program(resource.endsWith(".c") ? "gcc" : "g++"),
              "-O2",
              "-g",
              "-fomit-frame-pointer",
              "-fno-optimize-sibling-calls",
              "-Wall",
              "-Wextra",
              "-Werror",
              "-shared",
              "-fPIC",
              "-pthread",
              "-I" + include,
              "-I" + include.resolve("linux"),
              "-o",
              library,
              source)
          .with((Object[]) flags)
          .run();
    }
    return library;
  }
}
