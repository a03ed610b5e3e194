package io.stackweave.events;

import static io.stackweave.events.Scenes.assertNear;
import static io.stackweave.events.Scenes.during;
import static io.stackweave.events.Scenes.sum;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.Stackweave;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** The events alloc and live, under whichever collector this JVM has. */
final class HeapScenes {
  private static final int HEADER = 16;
  private static final List<Object> leaked = new ArrayList<>();
  static volatile Object sink;

  private HeapScenes() {}

  public static void main(String[] arguments) throws Exception {
    System.load(arguments[0]);
    try (Stackweave stackweave = Stackweave.open()) {
      sitesGetTheirTrueBytes(stackweave);
      aLeakStandsOutFromGarbage(stackweave);
      aCollectionOnRequestLeavesNoGarbage(stackweave);
      garbageAfterTheLastCollectionIsDeclared(stackweave);
    }
  }

  /** One thread mixes the sizes, which is hardest for the JVM's sampler. */
  private static void sitesGetTheirTrueBytes(Stackweave stackweave) throws Exception {
    int rounds = 200;
    Capture capture =
        during(
            stackweave,
            "event=alloc interval=128KB",
            () -> {
              for (int i = 0; i < rounds; i++) {
                small(1 << 20);
                for (int j = 0; j < 8; j++) {
                  medium();
                  small(1 << 15);
                }
                large();
                Natives.newArrays(256, 4096);
              }
            });
    String stacks = capture.render("collapsed");
    assertNear(stacks, "HeapScenes.small;byte\\[]$", rounds * (5L << 18), 15);
    assertNear(stacks, "HeapScenes.medium;long\\[]$", rounds * (1L << 20), 15);
    assertNear(stacks, "HeapScenes.large;java.lang.String\\[]$", rounds * largeBytes(), 15);
    assertNear(
        stacks,
        "Natives.newArrays;Java_io_stackweave_events_Natives_newArrays;.*NewIntArray;int\\[]$",
        rounds * (1L << 20),
        15);
    assertThat(stacks).doesNotContain("write_sample", "MemAllocator");
    // A concurrent collector may mark twice before the walker gets a core.
    long unloaded = sum(stacks, "\\[gap: code unloaded]");
    assertThat(sum(stacks, "\\[gap")).as(stacks).isEqualTo(unloaded);
    assertThat(unloaded).as(stacks).isLessThan(sum(stacks, "") / 50);
    assertThat(capture.render("collapsed threads")).doesNotContain("[stackweave-");
  }

  /** The capture ends with young garbage of twice the leak's size. */
  private static void aLeakStandsOutFromGarbage(Stackweave stackweave) throws Exception {
    Capture capture =
        during(
            stackweave,
            "event=live interval=32KB",
            () -> {
              for (int i = 0; i < 256; i++) {
                leak(1 << 16);
                small(1 << 19);
                if (i == 192) {
                  System.gc();
                }
              }
            });
    String stacks = capture.render("collapsed");
    assertNear(stacks, "HeapScenes.leak;byte\\[]$", 16 << 20, 25);
    assertThat(sum(stacks, "HeapScenes.small")).isLessThan((16 << 20) / 20);
    assertThat(capture.notes()).noneMatch(note -> note.startsWith("No garbage collection"));
    WeakReference<Object> one = new WeakReference<>(leaked.get(0));
    leaked.clear();
    System.gc();
    assertThat(one.get()).isNull();
  }

  private static void aCollectionOnRequestLeavesNoGarbage(Stackweave stackweave) throws Exception {
    Scenes.Work work =
        () -> {
          large();
          sink = null;
        };
    System.gc();
    assertGarbageIsDeclared(during(stackweave, "event=live", work));
    assertThat(during(stackweave, "event=live gc=true", work).render("collapsed"))
        .doesNotContain("HeapScenes.large");
  }

  private static void garbageAfterTheLastCollectionIsDeclared(Stackweave stackweave)
      throws Exception {
    Capture capture =
        during(
            stackweave,
            "event=live",
            () -> {
              System.gc();
              large();
              sink = null;
            });
    assertGarbageIsDeclared(capture);
  }

  /** There may be none left, since a concurrent collector may start a cycle whenever it likes. */
  private static void assertGarbageIsDeclared(Capture capture) {
    if (sum(capture.render("collapsed"), "HeapScenes.large") > 0) {
      assertThat(capture.notes()).anyMatch(note -> note.contains("gc=true"));
    }
  }

  private static void small(int bytes) {
    for (int i = 0; i < bytes / 64; i++) {
      sink = new byte[64 - HEADER];
    }
  }

  private static void medium() {
    sink = new long[(1 << 14) - HEADER / 8];
  }

  private static void large() {
    sink = new String[1 << 20];
  }

  /** A reference has 4 bytes, or 8 under ZGC. */
  private static long largeBytes() {
    return System.getProperty("java.vm.compressedOopsMode") == null ? 8 << 20 : 4 << 20;
  }

  private static void leak(int bytes) {
    for (int i = 0; i < bytes / 1024; i++) {
      leaked.add(new byte[1024 - HEADER]);
    }
  }
}
