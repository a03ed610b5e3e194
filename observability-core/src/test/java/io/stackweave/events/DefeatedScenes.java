package io.stackweave.events;

import static io.stackweave.events.Scenes.assertNear;
import static io.stackweave.events.Scenes.during;
import static io.stackweave.events.Scenes.sum;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.Stackweave;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The events alloc and live, in JVMs whose flags work against the sampler or the collection. */
final class DefeatedScenes {
  private static final int MB = 1 << 20;
  static volatile Object sink;

  private DefeatedScenes() {}

  public static void main(String[] arguments) throws Exception {
    try (Stackweave stackweave = Stackweave.open()) {
      switch (arguments[0]) {
        case "POOL" -> threadsWithRoomInTheirBuffersAreSampled(stackweave);
        case "NO_TLABS" -> whatTheSamplerMissesIsAGap(stackweave);
        case "GC_REFUSED" -> aRefusedCollectionProvesNothing(stackweave);
        case "YOUNG_HELD" -> {
          aLeakShowsThoughNoMajorCollectionIsDue(stackweave);
          followedGarbageDoesNotFillTheHeap(stackweave, () -> new byte[MB], 128 * MB);
          followedGarbageDoesNotFillTheHeap(stackweave, DefeatedScenes::document, 300 * MB);
        }
        default -> throw new IllegalArgumentException(arguments[0]);
      }
    }
  }

  /** No thread uses up the buffer that it has from before the capture. */
  private static void threadsWithRoomInTheirBuffersAreSampled(Stackweave stackweave)
      throws Exception {
    int busy = 150;
    int calm = 50;
    CountDownLatch warm = new CountDownLatch(busy + calm);
    CountDownLatch go = new CountDownLatch(1);
    List<Thread> pool = new ArrayList<>();
    for (int i = 0; i < busy + calm; i++) {
      int bytes = i < busy ? MB : 1024;
      pool.add(
          Scenes.startThread(
              i < busy ? "busy" : "calm",
              () -> {
                allocate(MB / 2);
                warm.countDown();
                go.await();
                allocate(bytes);
              }));
    }
    warm.await();
    Capture capture =
        during(
            stackweave,
            "event=alloc interval=64KB",
            () -> {
              go.countDown();
              for (Thread thread : pool) {
                thread.join();
              }
            });
    String stacks = capture.render("collapsed threads");
    assertNear(stacks, "^\\[busy .*DefeatedScenes.allocate;", (long) busy * MB, 20);
    assertThat(sum(stacks, "^\\[calm ")).as(stacks).isLessThan(3 * MB);
    assertThat(stacks).doesNotContain("[gap: not sampled]");
  }

  /** One thread ends before the capture does, and the JVM's count with it. */
  private static void whatTheSamplerMissesIsAGap(Stackweave stackweave) throws Exception {
    allocate(64 * MB);
    Capture capture =
        during(
            stackweave,
            "event=alloc interval=64KB",
            () -> {
              allocate(128 * MB);
              Scenes.startThread("brief", () -> allocate(256 * MB)).join();
            });
    String stacks = capture.render("collapsed threads");
    assertNear(stacks, "^\\[main ", 128 * MB, 15);
    assertNear(stacks, "^\\[brief ", 256 * MB, 15);
    assertThat(sum(stacks, "\\[gap: not sampled];likely -XX:-UseTLAB$")).isGreaterThan(128 * MB);
    assertThat(capture.notes()).anyMatch(note -> note.contains("-XX:-UseTLAB"));

    Capture live = during(stackweave, "event=live gc=true", () -> allocate(128 * MB));
    assertThat(live.count()).isLessThan(8 * MB);
    assertThat(sum(live.render("collapsed"), Pattern.quote(HeapScenes.NOT_KNOWN)))
        .isGreaterThan(64 * MB);
  }

  private static void aRefusedCollectionProvesNothing(Stackweave stackweave) throws Exception {
    Capture capture =
        during(stackweave, "event=live interval=64KB gc=true", () -> allocate(32 * MB));
    assertThat(capture.count()).isZero();
    assertNear(capture.render("collapsed"), Pattern.quote(HeapScenes.NOT_KNOWN), 32 * MB, 25);
    assertThat(capture.notes()).anyMatch(note -> note.contains("-XX:+DisableExplicitGC"));
  }

  private static void aLeakShowsThoughNoMajorCollectionIsDue(Stackweave stackweave)
      throws Exception {
    List<byte[]> leaked = new ArrayList<>();
    // The first three collections are major ones.
    for (int i = 0; i < 3; i++) {
      System.gc();
    }
    Capture capture =
        during(
            stackweave,
            "event=live interval=64KB",
            () -> {
              for (int i = 0; i < 32 << 10; i++) {
                leaked.add(new byte[1024 - 16]);
              }
              allocate(32 * MB);
            });
    String stacks = capture.render("collapsed");
    assertNear(stacks, "aLeakShowsThough[^;]*;byte", leaked.size() * 1024L, 25);
    assertThat(sum(stacks, "DefeatedScenes.allocate")).as(stacks).isLessThan(MB);
  }

  /** Nearly every piece is sampled, and minor collections free none that is followed. */
  private static void followedGarbageDoesNotFillTheHeap(
      Stackweave stackweave, Supplier<Object> megabyte, int mostHeld) throws Exception {
    GarbageCollectorMXBean minor =
        ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(bean -> bean.getName().equals("ZGC Minor Cycles"))
            .findFirst()
            .orElseThrow();
    System.gc();
    long before = usedHeap();
    Capture capture =
        during(
            stackweave,
            "event=live",
            () -> {
              for (int i = 0; i < 512; i++) {
                sink = megabyte.get();
              }
              sink = null;
              long seen = minor.getCollectionCount();
              while (minor.getCollectionCount() < seen + 2) {
                Thread.sleep(20);
              }
              assertThat(usedHeap() - before).isLessThan(mostHeld);
            });
    String stacks = capture.render("collapsed");
    assertThat(sum(stacks, "DefeatedScenes")).as(stacks).isLessThan(16 * MB);
    assertThat(sum(stacks, Pattern.quote(HeapScenes.NOT_KNOWN))).isGreaterThan(128 * MB);
    assertThat(capture.notes()).anyMatch(note -> note.contains("not followed"));
  }

  /** Each small node leads to all the others. ZGC's references have 8 bytes. */
  private static Object document() {
    Object[] root = new Object[1024];
    for (int i = 0; i < root.length; i++) {
      Object[] node = new Object[125];
      node[0] = root;
      root[i] = node;
    }
    return root;
  }

  private static long usedHeap() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  private static void allocate(int bytes) {
    for (int i = 0; i < bytes / 256; i++) {
      sink = new byte[256 - 16];
    }
  }
}
