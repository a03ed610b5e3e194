package io.stackweave.internal.sampling;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.aggregate.VirtualRow;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.threads.VmTables;
import io.stackweave.internal.process.LiveProcess;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.virtual.LiveWaits;
import io.stackweave.internal.virtual.UnmountedStacks;
import io.stackweave.internal.walker.SampleWalker;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Walk;
import io.stackweave.walker.ProcessMemory;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns the probe's records into samples of a capture. For the walker's thread, unless noted. */
public final class Unwinder implements CodeChanges {
  private static final String IMPRECISE =
      "Some samples are in code that was compiled without DebugNonSafepoints, as all is before"
          + " Stackweave loads, so their inlined frames may be imprecise. Start the JVM with"
          + " -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints to avoid that.";

  private static final String NATIVE_ONLY = "Only native frames are shown. ";

  private final LiveProcess process;
  private final long cacheBytes;
  private final Consumer<Walk> onWalk;
  private final Walk noAnswer = new Walk().only(Gap.NO_ANSWER);
  private SampleWalker walker;
  private String nativeOnlyNote;
  private @Nullable HotSpot vm;
  private volatile String vmProblem;
  private volatile boolean clearWanted;

  public Unwinder(LiveProcess process, long cacheBytes, Consumer<Walk> onWalk) {
    this.onWalk = onWalk;
    this.process = process;
    this.cacheBytes = cacheBytes;
    vm = process.vm();
    vmProblem = process.vmProblem();
    nativeOnlyNote = NATIVE_ONLY + vmProblem;
    walker =
        new SampleWalker(process.memory(), process.facts(), process.unwindTables(), vm, cacheBytes);
  }

  /** Why only native frames are shown, or empty. For any thread. */
  public String vmProblem() {
    return vmProblem;
  }

  /** For any thread. */
  public void clearCaches() {
    clearWanted = true;
  }

  /** Reads what the walk needs of the libraries that are loaded now. */
  public void prepare() {
    walker.prepare();
  }

  public ProcessMemory memory() {
    return process.memory().process();
  }

  /** Null if only native frames are shown. */
  public @Nullable HotSpot vm() {
    return vm;
  }

  /** Likewise. */
  public @Nullable VmTables tables() {
    return vm == null ? null : process.tables();
  }

  public UnmountedStacks unmountedStacks() {
    return new UnmountedStacks(vm, walker);
  }

  public LiveWaits waits() {
    return new LiveWaits(vm, memory(), process.files()::maps, process.threads());
  }

  boolean showsJavaFrames() {
    return vm != null;
  }

  void showOnlyNativeFrames(String why) {
    vm = null;
    vmProblem = why;
    nativeOnlyNote = NATIVE_ONLY + why;
    walker =
        new SampleWalker(
            process.memory(), process.facts(), process.unwindTables(), null, cacheBytes);
  }

  /** Walks a record, and adds it to a capture with its own weight. */
  public void collect(SampledThread thread, SampleRecord record, Collector collector) {
    collect(thread, walk(record), record, state(record), collector);
  }

  /** The result is valid until the next walk. */
  public Walk walk(SampleRecord record) {
    if (clearWanted) {
      clearWanted = false;
      walker.clearCaches();
    }
    Walk walk = record.type() == SampleRecord.STACK ? walker.walk(record) : noAnswer;
    onWalk.accept(walk);
    return walk;
  }

  /** Says what may be wrong with a walk, or is missing from it. */
  public void noteDoubts(Walk walk, Collector collector) {
    if (walk.leafCompileId() != 0 && walk.leafCompileId() <= process.impreciseUpTo()) {
      collector.note(IMPRECISE);
    }
    if (vm == null) {
      collector.note(nativeOnlyNote);
    }
  }

  public void collect(
      SampledThread thread,
      Walk walk,
      SampleRecord record,
      ThreadState state,
      Collector collector) {
    noteDoubts(walk, collector);
    String mounted = record.type() == SampleRecord.STACK ? record.virtualThreadName() : null;
    if (mounted != null && collector.virtualRows().takes(mounted)) {
      VirtualRow row = collector.virtualRows().of(record.virtualThreadId(), mounted);
      collector.add(row, walk, record.time(), record.weight(), state);
      collector.carriedBy(thread);
    } else {
      collector.add(thread, walk, record.time(), record.weight(), state);
    }
    if (record.type() == SampleRecord.STACK) {
      collector.tagLast(
          record.traceHigh(), record.traceLow(), record.span(), record.virtualThreadId());
    }
  }

  public ThreadState state(SampleRecord record) {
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

  @Override
  public long unloadings() {
    return vm == null
        ? 0
        : vm.stamps().now(SampleRecord.CLASSES) + vm.stamps().now(SampleRecord.LIBRARIES);
  }

  @Override
  public long reclaimings() {
    return vm == null ? 0 : vm.stamps().now(SampleRecord.CODE);
  }

  @Override
  public long newCodeCount() {
    return walker.newCodeCount();
  }
}
