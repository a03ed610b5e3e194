package io.stackweave.events;

import static io.stackweave.events.Scenes.assertNear;
import static io.stackweave.events.Scenes.during;
import static io.stackweave.events.Scenes.sum;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.Stackweave;
import io.stackweave.Ways;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The events alloc and live, under whichever collector this JVM has. */
final class HeapScenes {
  static final String NOT_KNOWN = "[gap: not known to be live]";

  private static final int HEADER = 16;
  private static final List<Object> leaked = new ArrayList<>();
  static volatile Object sink;

  private HeapScenes() {}

  public static void main(String[] arguments) throws Exception {
    System.load(arguments[0]);
    try (Stackweave stackweave = Ways.open()) {
      sitesGetTheirTrueBytes(stackweave);
      aLeakStandsOutFromGarbage(stackweave);
      aCollectionOnRequestLeavesNoGarbage(stackweave);
      garbageAfterTheLastCollectionIsApart(stackweave);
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
                small(3 << 17);
              }
              Scenes.collect(stackweave);
              small(32 << 20);
            });
    String stacks = capture.render("collapsed");
    assertNear(stacks, "HeapScenes.leak;byte\\[]$", 16 << 20, 25);
    assertThat(sum(stacks, "HeapScenes.small")).isLessThan((16 << 20) / 20);
    assertThat(capture.count()).isLessThan(24 << 20);
    WeakReference<Object> one = new WeakReference<>(leaked.get(0));
    leaked.clear();
    System.gc();
    assertThat(one.get()).isNull();
  }

  private static void aCollectionOnRequestLeavesNoGarbage(Stackweave stackweave) throws Exception {
    Capture capture =
        during(
            stackweave,
            "event=live interval=64KB gc=true",
            () -> {
              large();
              leaked.add(sink);
              small(8 << 20);
              sink = null;
            });
    String stacks = capture.render("collapsed");
    assertNear(stacks, "HeapScenes.large", largeBytes(), 1);
    assertThat(stacks).doesNotContain("HeapScenes.small", NOT_KNOWN);
    assertThat(capture.notes()).noneMatch(note -> note.contains("gc=true"));
    leaked.clear();
  }

  private static void garbageAfterTheLastCollectionIsApart(Stackweave stackweave) throws Exception {
    List<WeakReference<Object>> garbage = new ArrayList<>();
    Capture capture =
        during(
            stackweave,
            "event=live interval=64KB",
            () -> {
              System.gc();
              large();
              garbage.add(new WeakReference<>(sink));
              sink = null;
            });
    String stacks = capture.render("collapsed");
    assertThat(stacks).doesNotContain("HeapScenes.large");
    assertThat(capture.count()).isEqualTo(sum(stacks, "") - sum(stacks, Pattern.quote(NOT_KNOWN)));
    // A concurrent collector may start a cycle whenever it likes.
    if (!garbage.get(0).refersTo(null)) {
      assertThat(sum(stacks, Pattern.quote(NOT_KNOWN))).isGreaterThanOrEqualTo(largeBytes());
      for (String format : List.of("text", "html", "json", "speedscope")) {
        assertThat(capture.render(format)).contains("not known to be live", "gc=true");
      }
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
