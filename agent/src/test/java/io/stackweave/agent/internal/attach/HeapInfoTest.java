package io.stackweave.agent.internal.attach;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The reports have the wording of JDK 17 and 25, for a heap of 300 MB of which 100 are young. */
class HeapInfoTest {
  private static final long MB = 1 << 20;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          8   | garbage-first heap   total 307200K, used 296960K | region size 1024K, 1 young (1024K), 0 survivors (0K)
          97  | garbage-first heap   total reserved 307200K, committed 307200K, used 296960K | region size 1024K, 100 young (102400K), 10 survivors (10240K)
          0   | def new generation   total 92160K, used 81920K | tenured generation   total 204800K, used 204800K
          150 | DefNew     total 92160K, used 81920K | Tenured    total 61440K, used 51200K
          45  | PSYoungGen      total 89600K, used 10240K | ParOldGen       total 204800K, used 199680K
          20  | ZHeap           used 280M, capacity 300M, max capacity 300M | Metaspace       used 128K
          298 | Shenandoah Heap | 300M max, 300M soft max, 300M committed, 2048K used
          """)
  void readsEachCollectorsReport(long megabytes, String first, String second) {
    assertThat(HeapInfo.room(first + "\n " + second, 300 * MB, 100 * MB)).hasValue(megabytes * MB);
  }

  @Test
  void metaspaceIsNotTakenForAnUnknownHeap() {
    assertThat(HeapInfo.room("New heap\n Metaspace used 128K", 300 * MB, 100 * MB)).isEmpty();
  }
}
