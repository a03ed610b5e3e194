package io.stackweave.internal.sampling.memory;

import io.stackweave.internal.hotspot.HeapSampling;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.code.TypeNames;
import io.stackweave.internal.probe.AllocationCalls;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.walker.stack.Walk;
import io.stackweave.walker.PhysicalFrame.Kind;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The Java heap, as the JVM's own allocation sampler reports it. */
public final class HeapAllocator implements Allocator {
  private final ProbeCalls probe;
  private final @Nullable HotSpot vm;
  private final long interval;
  private @Nullable HeapSampling heap;
  private @Nullable HeapGuard guard;
  private long maxBytes;
  private long pauses = -1;

  public HeapAllocator(ProbeCalls probe, @Nullable HotSpot vm, long interval) {
    this.probe = probe;
    this.vm = vm;
    this.interval = interval;
  }

  @Override
  public void prepare() {
    heap = vm == null ? null : new HeapSampling(vm);
  }

  @Override
  public int start(int channel, boolean keeps) {
    if (heap == null) {
      return AllocationCalls.UNSUPPORTED;
    }
    if (keeps && heap.keepsWeaklyReachable()) {
      maxBytes = heap.maxBytes();
      guard = new HeapGuard(maxBytes, usedBytes());
    }
    long[] layout =
        guard == null
            ? heap.forProbe(-1, -1)
            : heap.forProbe(guard.sizeAllowance(), guard.weightAllowance());
    return probe.allocations().heapStart(channel, keeps ? 1 : 0, layout);
  }

  @Override
  public void mute(int channel) {
    probe.allocations().heapMute(channel);
  }

  /** Whether only a major collection can free an object that is followed. */
  public boolean needsMajorCollection() {
    return guard != null;
  }

  /** Whether it needs one, which pauses nothing there, and may have it without being asked. */
  public boolean mayCollectUnasked() {
    return guard != null
        && heap != null
        && !heap.forbidsCollecting()
        && guard.allowsCollection(usedBytes());
  }

  /** Counts a sample that the probe follows. */
  public void follows(long weight) {
    if (guard != null) {
      guard.follows(weight);
    }
  }

  /** Finds out which objects have met a collection. Returns true if the others must be let go. */
  public boolean watch() {
    boolean full = guard != null && pauses >= 0 && guard.look(pauses, usedBytes());
    pauses = probe.allocations().heapWatch(guard == null ? -1 : guard.weightAllowance());
    return full;
  }

  /** A heap that cannot be asked counts as full. */
  private long usedBytes() {
    long used = probe.allocations().heapUsed();
    return used < 0 ? maxBytes : used;
  }

  @Override
  public String leafName(String signature) {
    return TypeNames.ofSignature(signature);
  }

  /**
   * The JVM's way to its sampler says nothing, but for the JNI function that native code called.
   */
  @Override
  public int firstCaller(Walk walk, int from) {
    int frame = from;
    while (frame < walk.size() && walk.place(frame).sharesModuleWith(walk.place(from))) {
      frame++;
    }
    if (frame == walk.size() || walk.place(frame).kind() == Kind.NATIVE) {
      return Math.max(from, frame - 1);
    }
    while (frame + 1 < walk.size() && walk.place(frame).kind() == Kind.STUB) {
      frame++;
    }
    return frame;
  }

  @Override
  public Optional<Total> total(int channel) {
    return Optional.of(
        new HeapTotal(
            probe.allocations()::heapAllocated, interval, heap == null || heap.usesTlabs()));
  }

  @Override
  public void sharesLeft(long[] keys) {
    probe.allocations().heapSharesLeft(keys);
  }

  @Override
  public void drop(long[] keys) {
    probe.allocations().heapDrop(keys);
  }
}
