package io.stackweave.agent.internal.attach;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.host.room.HeapAccount;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The reports have the wording of JDK 17 and 25, for a heap of 300 MB of which 100 are young. */
class HeapInfoTest {
  private static final long MB = 1 << 20;
  private static final HeapInfo INFO = new HeapInfo(300 * MB, 100 * MB);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          8   | 0  | garbage-first heap   total 307200K, used 296960K | region size 1024K, 1 young (1024K), 0 survivors (0K)
          8   | 89 | garbage-first heap   total reserved 307200K, committed 307200K, used 296960K | region size 1024K, 100 young (102400K), 10 survivors (10240K)
          0   | 80 | def new generation   total 92160K, used 81920K eden space 81920K, 100% used from space 10240K, 0% used | tenured generation   total 204800K, used 204800K
          226 | 4  | DefNew     total 9216K, used 4096K eden space 8192K,  50% used from space 1024K, 0% used | Tenured    total 61440K, used 51200K
          50  | 15 | PSYoungGen      total 81920K, used 15360K eden space 61440K, 25% used from space 20480K, 0% used | ParOldGen       total 204800K, used 199680K
          12  | 0  | ZHeap           used 280M, capacity 300M, max capacity 300M | Metaspace       used 128K
          268 | 0  | Shenandoah Heap | 300M max, 300M soft max, 300M committed, 2048K used
          """)
  void readsEachCollectorsReport(long free, long eden, String first, String second) {
    HeapAccount account = INFO.account(first + "\n " + second).orElseThrow();

    assertThat(account.free()).isEqualTo(free * MB);
    assertThat(account.eden()).isEqualTo(eden * MB);
  }

  @Test
  void metaspaceIsNotTakenForAnUnknownHeap() {
    assertThat(INFO.account("New heap\n Metaspace used 128K")).isEmpty();
  }

  /** Eden has 80 MB and is full, as is the old generation. */
  @ParameterizedTest
  @CsvSource({
    "80, 0, 80", // All of it was garbage.
    "80, 60, 20", // Most of it is alive, and has no other place.
    "0, 0, 0", // Nothing speaks for garbage.
    "10, 0, 10"
  })
  void edenCountsAsGarbageAsFarAsTheLastCollectionFoundIt(int before, int after, long free) {
    String history = collection(80, 40) + collection(before, after);

    assertThat(INFO.account(serial(80)).orElseThrow().free(INFO.lastCollection(history)))
        .isEqualTo(free * MB);
  }

  private static String collection(int edenBefore, int edenAfter) {
    return """
    Event: 0.051 GC heap before
    {Heap before GC invocations=2 (full 0):
    %s}
    Event: 0.051 {heap After GC invocations=3 (full 0):
    %s}
    """
        .formatted(serial(edenBefore), serial(edenAfter));
  }

  private static String serial(int edenMb) {
    return """
    DefNew     total 92160K, used %dK
     eden space 81920K, %d%% used
     from space 10240K,   0%% used
    Tenured    total 204800K, used 204800K
    """
        .formatted(edenMb << 10, edenMb * 100 / 80);
  }
}
