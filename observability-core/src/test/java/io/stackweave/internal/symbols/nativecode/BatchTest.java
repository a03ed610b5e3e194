package io.stackweave.internal.symbols.nativecode;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.target.LoadedModule;
import io.stackweave.testing.ThisMachine;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BatchTest {
  private static final Path SYSTEM_ROOT = Path.of("/usr/lib/debug");
  private static final Path LIBC = ThisMachine.LIBC;

  private final Set<Thread> earlier = Thread.getAllStackTraces().keySet();
  private final Path ledger = Fixtures.library("gcc", "ledger.c", "-O2 -g");
  private final LoadedModule small = new MappedFile(ledger).module();
  private final long marker = MappedFile.BIAS + Fixtures.address(ledger, "marker");

  @Test
  void aSmallModuleIsCompleteWithNoBudget() {
    try (NativeSymbols symbols = Fixtures.nativeSymbols("/nowhere")) {
      NativeSymbols.Batch batch = symbols.batch(Duration.ZERO);

      assertThat(batch.frames(small, marker, 0))
          .extracting(Frame::name)
          .containsExactly("post", "settle", "ledger_total");
      assertThat(batch.notes()).isEmpty();
      assertThat(workers()).isEmpty();
    }
  }

  /**
   * Function starts here are made up and far apart, so that each spans symbols and the gaps
   * between.
   */
  @Test
  void addressesThatShareAnAnswerReadAsTheyDoAlone() {
    for (Path file : List.of(LIBC, Fixtures.library("gcc", "ledger.c", "-O2"))) {
      LoadedModule module = new MappedFile(file).module();
      try (NativeSymbols shared = Fixtures.nativeSymbols("/nowhere");
          NativeSymbols alone = Fixtures.nativeSymbols("/nowhere")) {
        Random random = new Random(5);
        for (int round = 0; round < 2; round++) {
          NativeSymbols.Batch batch = shared.batch(Duration.ofMinutes(1));
          long limit = Math.min(module.codeLimit(), module.codeStart() + (96 << 10));
          for (long at = module.codeStart(); at < limit; at += 1 + random.nextInt(16)) {
            long start = at & -512;
            assertThat(batch.frames(module, at, start)).isEqualTo(alone.frames(module, at, start));
          }
        }
        assertThat(shared.caches().get("native-frames").estimatedSize())
            .isLessThan(alone.caches().get("native-frames").estimatedSize() / 2);
      }
    }
  }

  @Test
  void pastTheBudgetAFrameHasItsNameAndALaterBatchHasItsLine() throws InterruptedException {
    long address = inLibc("qsort_r");
    LoadedModule libc = new MappedFile(LIBC).module();
    try (NativeSymbols symbols = Fixtures.nativeSymbols(SYSTEM_ROOT);
        NativeSymbols blocking = Fixtures.nativeSymbols(SYSTEM_ROOT)) {
      NativeSymbols.Batch first = symbols.batch(Duration.ofNanos(1));
      first.frames(small, marker, 0);
      assertNameAlone(first.frames(libc, address, 0), "qsort_r");
      assertThat(first.notes()).singleElement().asString().contains("loading for libc.so.6,");

      for (Thread worker : workers()) {
        worker.join(120_000);
      }
      NativeSymbols.Batch later = symbols.batch(Duration.ZERO);
      List<Frame> frames = later.frames(libc, address, 0);
      assertThat(frames).isEqualTo(blocking.frames(libc, address, 0));
      assertThat(frames.get(0).source().line()).isPositive();
      assertThat(later.notes()).isEmpty();
    }
  }

  @Test
  void withinTheBudgetAnswersAreComplete() {
    long address = inLibc("qsort_r");
    try (NativeSymbols symbols = Fixtures.nativeSymbols(SYSTEM_ROOT)) {
      NativeSymbols.Batch batch = symbols.batch(Duration.ofMinutes(1));

      List<Frame> frames = batch.frames(new MappedFile(LIBC).module(), address, 0);
      assertThat(frames.get(0).source().line()).isPositive();
      assertThat(batch.notes()).isEmpty();
    }
  }

  @Test
  void clearingDuringALookupLeavesNoPartialAnswer() throws InterruptedException {
    long address = inLibc("qsort_r");
    LoadedModule libc = new MappedFile(LIBC).module();
    try (NativeSymbols symbols = Fixtures.nativeSymbols(SYSTEM_ROOT)) {
      symbols.batch(Duration.ZERO).frames(libc, address, 0);
      awaitIndexing();
      symbols.clear();
      for (Thread worker : workers()) {
        worker.join(120_000);
      }

      assertThat(symbols.frames(libc, address, 0).get(0).source().line()).isPositive();
      assertThat(symbols.modules()).allMatch(module -> module.problem().isEmpty());
    }
  }

  @Test
  void indexingLibjvmHoldsUpNobodyAndEndsOnClose() throws InterruptedException {
    Path root = Fixtures.libjvmDebugRoot();
    LoadedModule libjvm = new MappedFile(Fixtures.libjvm()).module();
    long address =
        libjvm.bias() + Fixtures.address(Fixtures.debugFile(root, Fixtures.libjvm()), "JVM_Sleep");
    try (NativeSymbols symbols = Fixtures.nativeSymbols(root)) {
      NativeSymbols.Batch batch = symbols.batch(Duration.ofMillis(1500));
      assertNameAlone(batch.frames(libjvm, address, 0), "JVM_Sleep");
      awaitIndexing();

      assertNameAlone(symbols.batch(Duration.ofHours(1)).frames(libjvm, address, 0), "JVM_Sleep");
      assertThat(symbols.frames(small, marker, 0)).hasSize(3);
      assertThat(batch.notes()).singleElement().asString().contains("libjvm.so");
      assertThat(workers())
          .singleElement()
          .matches(Thread::isDaemon)
          .matches(BatchTest::isIndexing);
    }
    assertThat(workers()).isEmpty();
  }

  private static void assertNameAlone(List<Frame> frames, String name) {
    assertThat(frames).extracting(Frame::name).containsExactly(name);
    assertThat(frames.get(0).source()).isEqualTo(SourceCodeLocation.UNKNOWN);
  }

  private static long inLibc(String function) {
    return MappedFile.BIAS + Fixtures.address(Fixtures.libcDebugFile(), function);
  }

  private void awaitIndexing() throws InterruptedException {
    for (Thread worker : workers()) {
      while (worker.isAlive() && !isIndexing(worker)) {
        worker.join(1);
      }
    }
  }

  private static boolean isIndexing(Thread worker) {
    return List.of(worker.getStackTrace()).toString().contains("DebugInfo.<init>");
  }

  private Set<Thread> workers() {
    Set<Thread> threads = new HashSet<>(Thread.getAllStackTraces().keySet());
    threads.removeIf(
        thread -> earlier.contains(thread) || !thread.getName().equals("stackweave-lines"));
    return threads;
  }
}
