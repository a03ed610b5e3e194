package io.stackweave.internal.sampling.memory;

import io.stackweave.internal.hotspot.HeapSampling;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.TypeNames;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.walker.Walk;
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
  private long usedBytesAt;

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
      return ProbeCalls.UNSUPPORTED;
    }
    if (keeps && heap.keepsWeaklyReachable()) {
      usedBytesAt = heap.usedBytesAt();
      guard = new HeapGuard(heap.maxBytes(), usedBytes(), interval);
    }
    long[] layout = heap.forProbe(guard == null ? -1 : guard.allowance());
    return probe.heapStart(channel, keeps ? 1 : 0, layout);
  }

  @Override
  public void mute(int channel) {
    probe.heapMute(channel);
  }

  /** Whether only a major collection can free an object that is followed. */
  public boolean needsMajorCollection() {
    return guard != null;
  }

  /** Finds out which objects have met a collection. Returns the guard if that has taken a step. */
  public Optional<HeapGuard> watch() {
    long pauses = probe.heapWatch();
    return guard != null && guard.look(pauses, usedBytes()) ? Optional.of(guard) : Optional.empty();
  }

  private long usedBytes() {
    return vm == null || usedBytesAt == 0 ? 0 : vm.memory().counter(usedBytesAt, Long.BYTES);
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
        new HeapTotal(probe::heapAllocated, interval, heap == null || heap.usesTlabs()));
  }

  @Override
  public void sharesLeft(long[] keys) {
    probe.heapSharesLeft(keys);
  }

  @Override
  public void drop(long[] keys) {
    probe.heapDrop(keys);
  }
}
