package io.stackweave.internal.symbols.nativecode;

import io.stackweave.Settings;
import io.stackweave.internal.probe.Probe;
import io.stackweave.testing.Command;
import io.stackweave.testing.Oracles;
import io.stackweave.testing.ThisMachine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Compiles the sources under {@code resources/symbols}, and asks binutils about the results. */
public final class Fixtures {
  static final long CACHE_BYTES = 32 << 20;

  private static final Path SOURCES =
      Oracles.projectRoot().resolve("observability-core/src/test/resources/symbols");
  private static final Map<String, Path> BUILT = new HashMap<>();

  /** A line of nm's output. */
  public record Symbol(long address, long size, char type, String name) {}

  private Fixtures() {}

  /** Builds a shared library, once for each command. Tests that change it work on a copy. */
  public static synchronized Path library(String compiler, String source, String flags) {
    if (flags.contains("-fuse-ld=lld")) {
      Oracles.program("ld.lld");
    }
    return BUILT.computeIfAbsent(
        compiler + source + flags,
        key -> {
          Path library =
              Path.of("target/symbols/" + BUILT.size() + "/libfixture.so").toAbsolutePath();
          library.getParent().toFile().mkdirs();
          tool(compiler)
              .with(
                  compiler.equals("rustc")
                      ? new Object[] {"--crate-type=cdylib", "--edition=2021"}
                      : new Object[] {"-shared", "-fPIC"})
              .with(Pattern.compile(" ").splitAsStream(flags).toArray())
              .with("-o", library, SOURCES.resolve(source))
              .run();
          return library;
        });
  }

  public static Command tool(String name, Object... arguments) {
    return Command.of(Oracles.program(name)).with(arguments);
  }

  public static List<Symbol> symbols(Path file) {
    return Pattern.compile("(?m)^(\\p{XDigit}{16}) (?:(\\p{XDigit}{16}) )?(.) ([^@\\n]+)")
        .matcher(tool("nm", "--defined-only", "--print-size", file).run())
        .results()
        .map(
            row ->
                new Symbol(
                    Long.parseUnsignedLong(row.group(1), 16),
                    row.group(2) == null ? 0 : Long.parseLong(row.group(2), 16),
                    row.group(3).charAt(0),
                    row.group(4)))
        .toList();
  }

  public static long address(Path file, String name) {
    return symbols(file).stream()
        .filter(symbol -> symbol.name().equals(name))
        .findFirst()
        .orElseThrow()
        .address();
  }

  /** The libjvm that {@code .ci/oracles/symbols.sh} unpacks. */
  public static Path libjvm() {
    Path library = ThisMachine.DEBUG_JRE.resolve("lib/server/libjvm.so");
    Oracles.require(Files.exists(library), "a JRE with debug files (.ci/oracles/symbols.sh)");
    return library;
  }

  public static Path libjvmDebugRoot() {
    return debugJre().resolve("usr/lib/debug");
  }

  public static Path debugFile(Path root, Path library) {
    String id = MappedFile.buildId(library);
    return root.resolve(".build-id/" + id.substring(0, 2) + "/" + id.substring(2) + ".debug");
  }

  public static Path libcDebugFile() {
    Path file = debugFile(Path.of("/usr/lib/debug"), ThisMachine.LIBC);
    Oracles.require(Files.exists(file), "libc6-dbg");
    return file;
  }

  public static String cxxDemangle(String symbol) {
    return Probe.load(Settings.empty()).demangle(symbol);
  }

  static NativeSymbols nativeSymbols(Object symbolsPath) {
    return nativeSymbols(symbolsPath, CACHE_BYTES);
  }

  static NativeSymbols nativeSymbols(Object symbolsPath, long cacheBytes) {
    Settings settings = Settings.empty().with("symbols.path", symbolsPath.toString());
    return new NativeSymbols(settings, cacheBytes, Fixtures::cxxDemangle);
  }

  static int lineOf(String source, String comment) {
    try {
      List<String> lines = Files.readAllLines(SOURCES.resolve(source));
      return 1 + (int) lines.stream().takeWhile(line -> !line.contains("/* " + comment)).count();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path debugJre() {
    return Oracles.cacheDirectory().resolve("debug-jre");
  }
}
