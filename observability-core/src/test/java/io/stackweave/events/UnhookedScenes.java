package io.stackweave.events;

import static io.stackweave.events.Scenes.assertNear;
import static io.stackweave.events.Scenes.during;
import static io.stackweave.events.Scenes.sum;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.Stackweave;
import one.profiler.AsyncProfiler;

/** Native memory that is taken or freed through something other than a plain import. */
final class UnhookedScenes {
  private static final String GAP = "^\\[gap: not sampled]";
  private static final int SIZE = 64 << 10;
  private static final int COUNT = 256;
  private static final long BYTES = (long) COUNT * SIZE;
  static volatile Object sink;

  private UnhookedScenes() {}

  public static void main(String[] libraries) throws Exception {
    System.load(libraries[0]);
    long malloc = Natives.lookUp("malloc");
    long free = Natives.lookUp("free");
    try (Stackweave stackweave = Stackweave.open()) {
      anAddressFromTheCaptureIsHooked(stackweave);
      anOlderAddressLeavesAGap(stackweave, malloc);
      theGapIsOnlyThatOfTheChosenThreads(stackweave, malloc);
      if (System.getenv("LD_PRELOAD") == null) {
        aBlockThatIsFreedByAddressIsNotLive(stackweave, free);
      }
      anotherToolsHookHidesNothing(stackweave);
    }
  }

  /** Neither memory that the samples cover, nor a growing Java heap, is a gap. */
  private static void anAddressFromTheCaptureIsHooked(Stackweave stackweave) throws Exception {
    Capture capture =
        during(
            stackweave,
            "event=native-live interval=64KB",
            () -> {
              leakThrough(Natives.lookUp("malloc"), 4 * COUNT);
              sink = new byte[96 << 20];
            });
    String stacks = capture.render("collapsed");
    assertNear(stacks, "Natives.allocateThrough;.*malloc$", 4 * BYTES, 15);
    assertThat(sum(stacks, GAP)).as(stacks).isLessThan(BYTES * 2);
  }

  private static void anOlderAddressLeavesAGap(Stackweave stackweave, long malloc)
      throws Exception {
    Capture capture = during(stackweave, "event=native-live", () -> leakThrough(malloc, 8 * COUNT));
    assertNear(capture.render("collapsed"), GAP + ";likely malloc called by", 8 * BYTES, 35);
    assertThat(capture.notes()).anyMatch(note -> note.contains("by its address"));
  }

  private static void theGapIsOnlyThatOfTheChosenThreads(Stackweave stackweave, long malloc)
      throws Exception {
    Capture own =
        during(stackweave, "event=native-live threads=main", () -> leakThrough(malloc, 8 * COUNT));
    assertNear(own.render("collapsed"), GAP, 8 * BYTES, 35);

    Thread other = new Thread(() -> leakThrough(malloc, 8 * COUNT));
    Capture others =
        during(
            stackweave,
            "event=native-live threads=main",
            () -> {
              other.start();
              other.join();
            });
    assertThat(sum(others.render("collapsed"), GAP)).isZero();
    assertThat(others.notes()).anyMatch(note -> note.contains("may be that of other threads"));
  }

  /** Every other block stays, so that no allocation elsewhere has to take the freed addresses. */
  private static void aBlockThatIsFreedByAddressIsNotLive(Stackweave stackweave, long free)
      throws Exception {
    Capture capture =
        during(
            stackweave,
            "event=native-live interval=8KB",
            () -> {
              long[] blocks = new long[2 * COUNT];
              for (int i = 0; i < blocks.length; i++) {
                blocks[i] = Natives.allocate(SIZE);
              }
              for (int i = 0; i < blocks.length; i += 2) {
                Natives.freeThrough(free, blocks[i]);
              }
            });
    assertNear(capture.render("collapsed"), "Natives.allocate;", BYTES, 20);
  }

  /** async-profiler leaves its hooks in when it stops. */
  private static void anotherToolsHookHidesNothing(Stackweave stackweave) throws Exception {
    AsyncProfiler tool = AsyncProfiler.getInstance();
    tool.execute("start,nativemem=64k,nofree");
    findsALeak(stackweave);
    assertThat(tool.execute("collapsed")).contains("by_malloc");
    tool.stop();
    findsALeak(stackweave);
  }

  private static void findsALeak(Stackweave stackweave) throws Exception {
    Capture capture =
        during(
            stackweave,
            "event=native-live interval=16KB",
            () -> {
              for (int i = 0; i < COUNT; i++) {
                Natives.allocate(SIZE);
                Natives.free(Natives.allocate(SIZE));
              }
            });
    assertNear(capture.render("collapsed"), "Natives.allocate;", BYTES, 15);
    assertThat(capture.notes()).noneMatch(note -> note.contains("could not be hooked"));
  }

  private static void leakThrough(long malloc, int count) {
    for (int i = 0; i < count; i++) {
      Natives.allocateThrough(malloc, SIZE);
    }
  }
}
