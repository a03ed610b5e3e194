package io.stackweave.internal.host.room;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Jdk;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeapRoomTest {
  private static final List<byte[]> BALLAST = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({"JDK17,Z", "JDK25,Z", "JDK17,Shenandoah"})
  void aRequestOutwaitsAConcurrentCycleButNotALiveHeap(Jdk jdk, String collector) {
    List<String> flags = List.of("-XX:+Use" + collector + "GC", "-Xmx256m");
    assertThat(jdk.main(flags, HeapRoomTest.class).run().lines())
        .containsExactly("alive: refused", "collected late: granted");
  }

  public static void main(String[] arguments) {
    for (int i = 0; i < 15_000; i++) {
      BALLAST.add(new byte[10_000]);
    }
    System.out.println("alive: " + ask());
    CompletableFuture.delayedExecutor(400, TimeUnit.MILLISECONDS)
        .execute(
            () -> {
              BALLAST.clear();
              System.gc();
            });
    System.out.println("collected late: " + ask());
  }

  private static String ask() {
    try {
      HeapRoom.require(128 << 20, "The work", "");
      return "granted";
    } catch (ShortageException refused) {
      return "refused";
    }
  }
}
