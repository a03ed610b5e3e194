package io.stackweave.internal.symbols.demangle;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.symbols.nativecode.Fixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DemanglerTest {
  private static final String V0 = "-O -g -Csymbol-mangling-version=v0";

  private final Demangler demangler = new Demangler(Fixtures::cxxDemangle);

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          _ZNK4shop4Book5priceEv                  | shop::Book::price
          _ZNK4shop4Book4nameB5cxx11Ev            | shop::Book::name
          _ZNK4shop4BookcvmEv                     | shop::Book::operator unsigned long
          _ZNO4shop4BookclEi                      | shop::Book::operator()
          _ZNK4shop4BookltIiEEbT_                 | shop::Book::operator< <int>
          _ZN4shop8discountIlEEPFlT_ES1_.isra.0   | shop::discount<long>
          _ZThn8_NK4shop4Book5priceEv             | non-virtual thunk to shop::Book::price
          _ZN12_GLOBAL__N_15OrderD2Ev.cold        | (anonymous namespace)::Order::~Order
          _ZZ4sortiENKUllE_clEl                   | sort(int)::{lambda(long)#1}::operator()
          _ZL5EnterPv                             | Enter
          _Z3maxIiET_S0_S0_                       | max<int>
          _Znwm                                   | operator new
          _Zebra                                  | _Zebra
          _Random                                 | _Random
          ZSTD_count.part.0.constprop.3           | ZSTD_count
          worker.llvm.8812                        | worker
          runtime.mallocgc                        | runtime.mallocgc
          """)
  void givesTheNameAlone(String symbol, String name) {
    assertThat(demangler.name(symbol)).isEqualTo(name);
  }

  @Test
  void cxxNamesInLibjvmAreThoseOfBinutils() throws IOException {
    Path debugFile = Fixtures.debugFile(Fixtures.libjvmDebugRoot(), Fixtures.libjvm());
    assertSameAs(
        "c++filt", "--no-params", functions(debugFile, "_Z(?!Th|Tv|TH|TW|GT).*"), name -> name);
  }

  @Test
  void cxxNamesFromTheStandardLibraryAreThoseOfBinutils() throws IOException {
    Path library = Fixtures.library("g++", "orders.cpp", "-O0");
    // libstdc++ prints std::string where c++filt spells it out.
    assertSameAs(
        "c++filt",
        "-pi",
        functions(library, "_Z(?!Th).*"),
        name -> name.replaceAll("\\[abi:\\w+]", ""));
  }

  @Test
  void rustLegacyNamesAreThoseOfBinutils() throws IOException {
    Path library = Fixtures.library("rustc", "words.rs", "-O -g");
    // c++filt leaves letters outside ASCII escaped.
    assertSameAs(
        "c++filt",
        "--no-verbose",
        functions(library, "_ZN.*17h.*"),
        name -> name.replace("$uf6$$udf$", "öß"));
  }

  @Test
  void rustV0NamesAreThoseOfLlvm() throws IOException {
    List<String> symbols = functions(Fixtures.library("rustc", "words.rs", V0), "_R[^.]*");

    assertSameAs("llvm-cxxfilt", "--no-strip-underscore", symbols, name -> name);
    assertThat(symbols.stream().map(demangler::name)).contains("<words::Window<3, true>>::größe");
  }

  @Test
  void damagedRustNamesNeitherThrowNorExplode() {
    List<String> symbols = functions(Fixtures.library("rustc", "words.rs", V0), "_R.*");
    Random random = new Random(2);
    for (int i = 0; i < 20_000; i++) {
      StringBuilder symbol = new StringBuilder(symbols.get(random.nextInt(symbols.size())));
      for (int left = 1 + random.nextInt(3); left > 0; left--) {
        symbol.setCharAt(
            2 + random.nextInt(symbol.length() - 2), "BGIKLNTu_09zc".charAt(random.nextInt(13)));
      }
      assertThat(demangler.name(symbol.toString())).hasSizeBetween(1, 70_000);
    }
    assertThat(demangler.name("_R" + "I".repeat(50_000))).startsWith("_RIII");
  }

  private static List<String> functions(Path file, String pattern) {
    return Fixtures.symbols(file).stream()
        .filter(symbol -> "tTwW".indexOf(symbol.type()) >= 0 && symbol.name().matches(pattern))
        .map(Fixtures.Symbol::name)
        .toList();
  }

  private void assertSameAs(
      String program, String option, List<String> symbols, UnaryOperator<String> tidy)
      throws IOException {
    Path request = Files.write(folder.resolve("symbols"), symbols);
    List<String> expected =
        Fixtures.tool(program, option, "@" + request).run().lines().map(tidy).toList();
    List<String> differences =
        IntStream.range(0, symbols.size())
            .filter(i -> !demangler.name(symbols.get(i)).equals(expected.get(i)))
            .mapToObj(
                i ->
                    symbols.get(i)
                        + ": "
                        + demangler.name(symbols.get(i))
                        + ", not "
                        + expected.get(i))
            .limit(10)
            .toList();

    assertThat(symbols).hasSizeGreaterThan(5);
    assertThat(differences).isEmpty();
  }
}
