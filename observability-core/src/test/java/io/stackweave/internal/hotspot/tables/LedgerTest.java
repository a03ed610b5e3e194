package io.stackweave.internal.hotspot.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;

class LedgerTest {
  private static Ledger ledger(int release, Map<String, Long> fields) {
    return new Ledger(null, new VmStructs(fields), release);
  }

  @Test
  void aFieldIsFoundByAnyOfItsNames() {
    assertThat(new VmStructs(Map.of("JavaThread::_osthread", 560L)).get("Thread::_osthread"))
        .isEqualTo(560);
    assertThat(new VmStructs(Map.of("Thread::_osthread", 800L)).get("JavaThread::_osthread"))
        .isEqualTo(800);
  }

  @Test
  void aChangeHoldsFromItsReleaseOn() {
    assertThat(ledger(19, Map.of()).value(Varying.UNUSED_BYTE_VALUES)).isZero();
    assertThat(ledger(20, Map.of()).value(Varying.UNUSED_BYTE_VALUES)).isOne();
    assertThat(ledger(99, Map.of()).value(Varying.UNUSED_BYTE_VALUES)).isOne();
  }

  @Test
  void aNewerJdkThatLacksAFieldIsRefusedByItsName() {
    Ledger future = ledger(99, Map.of("CodeBlob::_relocation_size", 28L));
    assertThatThrownBy(() -> future.reader(Varying.METADATA))
        .hasMessageContaining("its tables lack CodeBlob::_mutable_data")
        .hasMessageContaining("HotSpot 17 to 27");
  }
}
