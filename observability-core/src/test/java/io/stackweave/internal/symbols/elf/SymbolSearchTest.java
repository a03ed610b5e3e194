package io.stackweave.internal.symbols.elf;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.symbols.nativecode.Fixtures;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SymbolSearchTest {
  @Test
  void findsVariablesAndFunctionsLocalOnesToo() {
    Path library = Fixtures.library("gcc", "ledger.c", "-O2 -fvisibility=hidden");

    assertThat(SymbolSearch.find(library, Set.of("ledger_sink", "sink", "audit", "absent")))
        .isEqualTo(
            Map.of(
                "ledger_sink",
                Fixtures.address(library, "ledger_sink"),
                "audit",
                Fixtures.address(library, "audit")));
  }

  @Test
  void aStrippedOrMissingFileGivesNothing() {
    Path stripped = Fixtures.library("gcc", "ledger.c", "-O2 -s");

    assertThat(SymbolSearch.find(stripped, Set.of("ledger_sink"))).isEmpty();
    assertThat(SymbolSearch.find(stripped.resolveSibling("absent"), Set.of("ledger_sink")))
        .isEmpty();
  }
}
