package io.stackweave.testing;

import java.nio.file.Path;

/** The names and paths that depend on the processor which the tests run on. */
public final class ThisMachine {
  private static final boolean X86 = System.getProperty("os.arch").equals("amd64");

  /** As in the folders of JNA's jar. */
  public static final String PLATFORM = X86 ? "linux-x86-64" : "linux-aarch64";

  public static final Path LIBC =
      Path.of("/lib", X86 ? "x86_64-linux-gnu" : "aarch64-linux-gnu", "libc.so.6");

  /** The home of Debian's JRE with debug files and the Zero VM, which .ci/oracles unpacks. */
  public static final Path DEBUG_JRE =
      Oracles.cacheDirectory()
          .resolve("debug-jre/usr/lib/jvm/java-17-openjdk-" + (X86 ? "amd64" : "arm64"));

  private ThisMachine() {}
}
