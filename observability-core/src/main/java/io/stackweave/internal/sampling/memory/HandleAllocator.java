package io.stackweave.internal.sampling.memory;

import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.threads.DescriptorCensus;
import io.stackweave.internal.threads.TaskFiles;
import io.stackweave.internal.walker.stack.Walk;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** Threads or descriptors, as hooks in the libraries' import tables see them. Each weighs 1. */
public final class HandleAllocator implements Allocator {
  /** As in the probe's calls.h. */
  private static final int THREAD = 0, DESCRIPTOR = 1;

  private final ProbeCalls probe;
  private final int kind;
  private final Supplier<OptionalLong> counter;

  private HandleAllocator(ProbeCalls probe, int kind, Supplier<OptionalLong> counter) {
    this.probe = probe;
    this.kind = kind;
    this.counter = counter;
  }

  public static HandleAllocator ofThreads(ProbeCalls probe, TaskFiles files) {
    return new HandleAllocator(probe, THREAD, files::threadCount);
  }

  public static HandleAllocator ofDescriptors(ProbeCalls probe, TaskFiles files) {
    return new HandleAllocator(probe, DESCRIPTOR, () -> DescriptorCensus.total(files));
  }

  /** How many the process has now, by the kernel's count. */
  public OptionalLong count() {
    return counter.get();
  }

  @Override
  public int start(int channel, boolean keeps) {
    return probe.allocations().handlesStart(channel, kind);
  }

  @Override
  public void mute(int channel) {
    probe.allocations().handlesMute(channel, kind);
  }

  @Override
  public String leafName(String recorded) {
    return recorded;
  }

  @Override
  public int firstCaller(Walk walk, int from) {
    return from;
  }

  @Override
  public Optional<Total> total(int channel) {
    return Optional.empty();
  }

  @Override
  public void tick() {
    probe.allocations().nativeFollow();
  }

  @Override
  public void sharesLeft(long[] keys) {
    probe.allocations().handlesSharesLeft(kind, keys);
  }

  /** The probe forgets a thread when it ends, and a descriptor when it is closed. */
  @Override
  public void drop(long[] keys) {}
}
