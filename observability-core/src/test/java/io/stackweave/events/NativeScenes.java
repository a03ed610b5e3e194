package io.stackweave.events;

import static io.stackweave.events.Scenes.assertNear;
import static io.stackweave.events.Scenes.during;
import static io.stackweave.events.Scenes.sum;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.Stackweave;
import io.stackweave.Ways;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;

/** The events native-alloc and native-live, under whichever allocator this process has. */
final class NativeScenes {
  private static final int COUNT = 300;
  private static final int SIZE = 64 << 10;
  private static final long BYTES = (long) COUNT * SIZE;
  private static final List<Object> leaked = new ArrayList<>();

  private NativeScenes() {}

  /** Takes the libraries memory, plugin, another plugin, and one with its own allocator. */
  public static void main(String[] libraries) throws Exception {
    try (Stackweave stackweave = Ways.open()) {
      leaksAreToldFromFreedMemory(stackweave, libraries);
      theApplicationNoticesNothing(stackweave, libraries);
    }
  }

  private static void leaksAreToldFromFreedMemory(Stackweave stackweave, String[] libraries)
      throws Exception {
    long all = Scenes.start(stackweave, "event=native-alloc interval=256KB");
    long heap = Scenes.start(stackweave, "event=alloc interval=64KB");
    Capture live =
        during(
            stackweave,
            "event=native-live interval=32KB",
            () -> {
              System.load(libraries[0]);
              Natives.leakEveryWay(COUNT, SIZE);
              Natives.mapAndTrim(COUNT / 4, SIZE);
              Natives.runPlugin(libraries[1], false, false, COUNT, SIZE);
              leakSmallBlocks();
              leakThroughTheJdk();
              freeOnAnotherThread();
              Natives.freeEveryWay(COUNT, SIZE);
            });
    String left = live.render("collapsed");
    for (String call :
        List.of("malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign", "mmap")) {
      assertNear(left, "Natives.leakEveryWay;.*;by_" + call + ";(map;)?" + call + "$", BYTES, 25);
    }
    assertNear(left, "Natives.leakEveryWay;.*;by_new;.*operator new", BYTES, 25);
    assertNear(left, "Natives.leakEveryWay;.*;by_failed_realloc;malloc$", BYTES, 25);
    assertNear(left, "Natives.mapAndTrim;.*;mmap$", BYTES * 3 / 4, 25);
    assertNear(left, "Natives.runPlugin;.*;plugin_leak;malloc$", BYTES, 25);
    assertNear(left, "leakSmallBlocks;", 16 << 20, 25);
    assertNear(left, "leakThroughTheJdk;java.nio.ByteBuffer.allocateDirect;", 16 << 20, 25);
    assertThat(sum(left, "leakThroughTheJdk;java.util.zip.Deflater")).isGreaterThan(8 << 20);
    assertThat(
            sum(
                left,
                "freeEveryWay|plugin_churn|freeOnAnotherThread;.*by_malloc|by_realloc;malloc"))
        .isZero();
    assertThat(live.render("json"))
        .containsPattern("\"by_malloc\".{0,200}memory.cpp\",\"line\":\\d+");
    assertThat(live.notes()).noneMatch(note -> note.contains("own allocator"));

    stackweave.stop(heap);
    Capture taken = stackweave.stop(all);
    String stacks = taken.render("collapsed threads");
    assertNear(stacks, "Natives.freeEveryWay;", BYTES * 15 / 2, 15);
    assertThat(stacks).doesNotContain("[stackweave-", "on_allocation", "hook_");
  }

  private static void leakSmallBlocks() {
    for (int i = 0; i < 1 << 16; i++) {
      Natives.allocate(256);
    }
  }

  private static void leakThroughTheJdk() {
    for (int i = 0; i < 64; i++) {
      leaked.add(ByteBuffer.allocateDirect(1 << 18));
      leaked.add(new Deflater());
    }
  }

  private static void freeOnAnotherThread() throws InterruptedException {
    long[] blocks = new long[COUNT];
    for (int i = 0; i < COUNT; i++) {
      blocks[i] = Natives.allocate(SIZE);
    }
    Scenes.startThread(
            "freer",
            () -> {
              for (long block : blocks) {
                Natives.free(block);
              }
            })
        .join();
  }

  private static void theApplicationNoticesNothing(Stackweave stackweave, String[] libraries)
      throws Exception {
    long unhooked = Natives.pvallocAddress();
    List<String> protections = protectionsOf(libraries[0]);
    int brokenBefore = Natives.brokenPromises();
    Capture capture =
        during(
            stackweave,
            "event=native-live interval=1KB",
            () -> {
              assertThat(Natives.pvallocAddress()).isNotEqualTo(unhooked);
              assertThat(protectionsOf(libraries[0])).isEqualTo(protections);
              assertThat(Natives.brokenPromises()).isEqualTo(brokenBefore);
              assertThat(Natives.fork(100)).isEqualTo(7);
              Natives.runPlugin(libraries[3], true, false, 10, 4096);
            });
    assertThat(capture.notes())
        .anyMatch(note -> note.contains("own allocator") && note.contains("libown-allocator.so"));
    assertThat(Natives.pvallocAddress()).isEqualTo(unhooked);
    assertThat(protectionsOf(libraries[0])).isEqualTo(protections);

    Thread loader =
        Scenes.startThread(
            "loader",
            () -> {
              while (!Thread.currentThread().isInterrupted()) {
                Natives.runPlugin(libraries[2], false, true, 1, 64);
              }
            });
    for (int i = 0; i < 10; i++) {
      during(stackweave, "event=native-live interval=16KB", () -> Thread.sleep(5));
    }
    loader.interrupt();
    loader.join();
  }

  private static List<String> protectionsOf(String library) throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.endsWith(library))
        .toList();
  }
}
