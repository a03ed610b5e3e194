package io.stackweave.internal.sampling;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.hotspot.HeapRange;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.walker.Walk;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Native memory, as hooks in the libraries' import tables see it. */
final class NativeAllocator implements Allocator {
  private static final int MAX_NAMES_BYTES = 2048;

  private final ProbeCalls probe;
  private final @Nullable HotSpot vm;
  private HeapRange javaHeap = HeapRange.UNKNOWN;

  NativeAllocator(ProbeCalls probe, @Nullable HotSpot vm) {
    this.probe = probe;
    this.vm = vm;
  }

  @Override
  public void prepare() {
    if (vm != null) {
      javaHeap = HeapRange.of(vm);
    }
  }

  @Override
  public int start(Channel channel, boolean keeps) {
    return probe.nativeStart(channel.number(), keeps ? 1 : 0, javaHeap.start(), javaHeap.bytes());
  }

  @Override
  public void mute(Channel channel) {
    probe.nativeMute(channel.number());
  }

  @Override
  public String leafName(String call) {
    return call;
  }

  @Override
  public int firstCaller(Walk walk, int from) {
    return from;
  }

  /** The probe's callbacks call the JVM, which allocates. */
  @Override
  public boolean isProbes(Walk walk, int from) {
    for (int frame = from; frame < walk.size(); frame++) {
      if (walk.place(frame).sharesModuleWith(walk.place(0))) {
        return true;
      }
    }
    return false;
  }

  @Override
  public double shareLeft(long key) {
    return probe.nativeShareLeft(key);
  }

  @Override
  public void drop(long key) {
    probe.nativeDrop(key);
  }

  @Override
  public void tick() {
    probe.nativeFollow();
  }

  @Override
  public void conclude(Collector ended) {
    byte[] names = new byte[MAX_NAMES_BYTES];
    int length = probe.nativeUnseen(names);
    if (length > 0) {
      ended.note(
          "These libraries seem to carry their own allocator, or could not be hooked, so their"
              + " blocks are missing: "
              + new String(names, 0, length - 1, StandardCharsets.UTF_8).replace("\n", ", ")
              + ". Memory that such an allocator takes with mmap is shown under the call that made"
              + " it grow.");
    }
  }
}
