package io.stackweave.internal.sampling;

import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.walker.Walk;
import io.stackweave.walker.PhysicalFrame.Kind;

/** The Java heap, as the JVM's own allocation sampler reports it. */
final class HeapAllocator implements Allocator {
  private final ProbeCalls probe;

  HeapAllocator(ProbeCalls probe) {
    this.probe = probe;
  }

  @Override
  public int start(Channel channel, boolean keeps) {
    return probe.heapStart(channel.number(), keeps ? 1 : 0);
  }

  @Override
  public void mute(Channel channel) {
    probe.heapMute(channel.number());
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
  public double shareLeft(long key) {
    return probe.heapIsAlive(key);
  }

  @Override
  public void drop(long key) {
    probe.heapDrop(key);
  }
}
