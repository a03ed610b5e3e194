package io.stackweave.internal.capture;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.Gap;
import io.stackweave.internal.walker.SampleWalker;
import io.stackweave.internal.walker.Walk;
import org.jspecify.annotations.Nullable;

/**
 * The engine's stack walker, and whether it can be trusted with Java frames. For the walker's
 * thread, unless noted.
 */
final class Walkers {
  private static final String IMPRECISE =
      "Some samples are in code that was compiled without DebugNonSafepoints, as all is before"
          + " Stackweave loads, so their inlined frames may be imprecise. Start the JVM with"
          + " -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints to avoid that.";

  private static final String NATIVE_ONLY = "Only native frames are shown. ";

  private final LiveProcess process;
  private final long cacheBytes;
  private final Walk noAnswer = new Walk().only(Gap.NO_ANSWER);
  private SampleWalker walker;
  private String nativeOnlyNote;
  private @Nullable HotSpot vm;
  private volatile String vmProblem;
  private volatile boolean clearWanted;
  private boolean tested;
  private long sitesRead;

  Walkers(LiveProcess process, long cacheBytes) {
    this.process = process;
    this.cacheBytes = cacheBytes;
    vm = process.vm();
    vmProblem = process.vmProblem();
    nativeOnlyNote = NATIVE_ONLY + vmProblem;
    walker = new SampleWalker(process.memory(), process.facts(), vm, cacheBytes);
  }

  /** Why only native frames are shown, or empty. For any thread. */
  String vmProblem() {
    return vmProblem;
  }

  /** For any thread. */
  void clearCaches() {
    clearWanted = true;
  }

  /** Before the first capture, walks a stack whose frames are known. */
  void prepare(Sampler sampler) {
    walker.prepare();
    if (!tested && vm != null) {
      tested = true;
      String failure = SelfTest.run(sampler, walker);
      if (!failure.isEmpty()) {
        vm = null;
        vmProblem = "The self-test failed: " + failure;
        nativeOnlyNote = NATIVE_ONLY + vmProblem;
        walker = new SampleWalker(process.memory(), process.facts(), null, cacheBytes);
      }
    }
  }

  /** Walks a record, and adds it to a capture. */
  void collect(KnownThread thread, SampleRecord record, ThreadState state, Collector collector) {
    collect(thread, walk(record), record, state, collector);
  }

  /** The result is valid until the next walk. */
  Walk walk(SampleRecord record) {
    if (clearWanted) {
      clearWanted = false;
      walker.clearCaches();
    }
    return record.type() == SampleRecord.STACK ? walker.walk(record) : noAnswer;
  }

  void collect(
      KnownThread thread, Walk walk, SampleRecord record, ThreadState state, Collector collector) {
    if (walk.leafCompileId() != 0 && walk.leafCompileId() <= process.impreciseUpTo()) {
      collector.note(IMPRECISE);
    }
    if (vm == null) {
      collector.note(nativeOnlyNote);
    }
    collector.add(thread, walk, record, state);
  }

  ThreadState state(SampleRecord record) {
    if (record.type() != SampleRecord.STACK) {
      return ThreadState.RUNNABLE;
    }
    if (vm == null || record.javaState() == 0) {
      return record.blocked() ? ThreadState.WAITING : ThreadState.RUNNABLE;
    }
    return vm.threads().state(record);
  }

  boolean holdsUpSafepoint(SampleRecord record) {
    return vm != null && vm.threads().holdsUpSafepoint(record);
  }

  /** A number that changes when classes or libraries may have gone. */
  long unloadings() {
    return vm == null
        ? 0
        : vm.stamps().now(SampleRecord.CLASSES) + vm.stamps().now(SampleRecord.LIBRARIES);
  }

  /** Whether the walker has met a method that it did not know, since the last call. */
  boolean takeMetNewCode() {
    long before = sitesRead;
    sitesRead = walker.newCodeCount();
    return sitesRead != before;
  }
}
