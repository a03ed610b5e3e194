package io.stackweave.internal.symbols.nativecode;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.target.LoadedModule;
import io.stackweave.testing.ThisMachine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class AgreementTest {
  private static final int ADDRESSES = 10_000;
  private static final Path SYSTEM_ROOT = Path.of("/usr/lib/debug");
  private static final Path LIBC = ThisMachine.LIBC;

  @Test
  void libcWithItsDebugFile() throws IOException {
    assertAgreement("libc", LIBC, Fixtures.libcDebugFile(), SYSTEM_ROOT, true);
  }

  @Test
  void libjvmWithItsDebugFile() throws IOException {
    Path root = Fixtures.libjvmDebugRoot();
    assertAgreement(
        "libjvm", Fixtures.libjvm(), Fixtures.debugFile(root, Fixtures.libjvm()), root, false);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          g++     | orders.cpp | -O2 -g
          g++     | orders.cpp | -O2 -gdwarf-4 -gz=zlib-gnu -fvisibility=hidden -ffunction-sections -Wl,--gc-sections
          g++     | orders.cpp | -O2 -g -flto
          clang++ | orders.cpp | -O2 -gdwarf-5 -gz -fuse-ld=lld -fvisibility=hidden -ffunction-sections -Wl,--gc-sections
          clang++ | orders.cpp | -O2 -gdwarf-4 -gdwarf64
          rustc   | words.rs   | -O -g
          rustc   | words.rs   | -O -g -Csymbol-mangling-version=v0
          """)
  void fixtures(String compiler, String source, String flags) throws IOException {
    Path library = Fixtures.library(compiler, source, flags);
    assertAgreement(compiler + " " + flags, library, library, SYSTEM_ROOT, false);
  }

  /** LLVM cannot read supplements, so the answers are compared with those before dwz ran. */
  @ParameterizedTest
  @ValueSource(strings = {"--relative", "--dwarf-5"})
  void dwzChangesNoAnswer(String option, @TempDir Path folder) throws IOException {
    Path library = Fixtures.library("g++", "orders.cpp", "-O2 -g");
    Path shrunk = Files.copy(library, folder.resolve("libfixture.so"));
    Path other = Files.copy(library, folder.resolve("libother.so"));
    Path supplement = folder.resolve("common.debug");
    Fixtures.tool("dwz", option, "-m", supplement, shrunk, other).run();
    LoadedModule before = new MappedFile(library).module();
    LoadedModule after = new MappedFile(shrunk).module();
    long[] addresses = new Agreement(library).randomAddresses(2_000);
    try (NativeSymbols symbols = Fixtures.nativeSymbols(folder)) {
      for (long address : addresses) {
        assertThat(describe(symbols, after, address)).isEqualTo(describe(symbols, before, address));
      }
      assertThat(symbols.modules()).allMatch(module -> module.problem().isEmpty());

      Files.delete(supplement);
      symbols.clear();
      assertThat(symbols.frames(after, after.bias() + addresses[0], 0)).hasSize(1);
      assertThat(symbols.modules().get(0).source()).isEqualTo(".symtab");
      assertThat(symbols.modules().get(0).problem()).contains("common.debug is missing");
    }
  }

  @Test
  void libcExportsReadTheSameWithAndWithoutTheDebugFile(@TempDir Path empty) {
    List<Fixtures.Symbol> all = Fixtures.symbols(Fixtures.libcDebugFile());
    LoadedModule libc = new MappedFile(LIBC).module();
    try (NativeSymbols with = Fixtures.nativeSymbols(SYSTEM_ROOT);
        NativeSymbols without = Fixtures.nativeSymbols(empty)) {
      for (Fixtures.Symbol symbol : all) {
        if (symbol.type() != 'T' && symbol.type() != 'W') {
          continue;
        }
        long address = libc.bias() + symbol.address();
        List<Frame> frames = with.frames(libc, address, address);
        String name = frames.get(frames.size() - 1).name();
        assertThat(without.frames(libc, address, address).get(0).name()).isEqualTo(name);
        if (List.of("read", "pthread_mutex_lock", "free", "open", "poll").contains(symbol.name())) {
          assertThat(name).isEqualTo(symbol.name());
        }
      }
      assertThat(with.modules().get(0).source()).startsWith("DWARF in /usr/lib/debug/");
      assertThat(without.modules().get(0).source()).isEqualTo(".dynsym");
    }
  }

  private static List<String> describe(NativeSymbols symbols, LoadedModule module, long address) {
    return symbols.frames(module, module.bias() + address, 0).stream()
        .map(frame -> frame.region().canonicalName() + frame.source())
        .toList();
  }

  private static void assertAgreement(
      String title, Path library, Path debugFile, Path root, boolean hasC) throws IOException {
    Agreement agreement = new Agreement(debugFile);
    long[] addresses = agreement.randomAddresses(ADDRESSES);
    assertThat(addresses).hasSizeGreaterThan(ADDRESSES / 2);
    try (NativeSymbols symbols = Fixtures.nativeSymbols(root)) {
      List<String> differences =
          agreement.differences(symbols, new MappedFile(library).module(), addresses, hasC);
      System.out.printf(
          "%s: %d of %d addresses differ%n", title, differences.size(), addresses.length);
      differences.stream().limit(12).forEach(System.out::println);
      assertThat(symbols.modules().get(0).problem()).isEmpty();
      assertThat(symbols.modules().get(0).source()).startsWith("DWARF");
      assertThat(differences.size()).isLessThanOrEqualTo(addresses.length / 1000);
    }
  }
}
