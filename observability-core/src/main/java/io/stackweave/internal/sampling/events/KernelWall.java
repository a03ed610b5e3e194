package io.stackweave.internal.sampling.events;

import io.stackweave.internal.process.LiveProcess;
import io.stackweave.internal.sampling.Channel;
import io.stackweave.internal.sampling.kernel.SleepingStacks;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.threads.KernelStacks;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The kernel's frames in a wall profile. They are read as soon after each pass as can be. */
final class KernelWall {
  private static final long SOONEST = TimeUnit.MICROSECONDS.toNanos(500);

  private final SleepingStacks stacks;
  private final long interval;
  private long firstPass;

  static void requireRight() {
    if (!KernelStacks.areReadable()) {
      throw new IllegalStateException(SleepingStacks.NO_RIGHT);
    }
  }

  KernelWall(LiveProcess process, long interval) {
    stacks = new SleepingStacks(process);
    this.interval = interval;
  }

  /** The channel has just been opened. */
  void start() {
    firstPass = System.nanoTime() + interval / 2;
  }

  /** Returns when it wants the next call: ever less often, until the pacer's next pass. */
  long tick(Channel channel) {
    stacks.lookForFaults(channel);
    long sincePass = Math.floorMod(System.nanoTime() - firstPass, interval);
    return Math.min(Math.max(SOONEST, sincePass), interval - sincePass + SOONEST);
  }

  /** The result is valid until the next call. */
  Walk extend(Walk walk, SampleRecord record) {
    if (record.type() != SampleRecord.STACK || record.cpuTime() < 0) {
      return stacks.join(stacks.ofFaultAt(record), walk);
    }
    List<Place> frames = stacks.ofSleeper(record.tid(), record.cpuTime());
    return stacks.join(frames.isEmpty() ? SleepingStacks.WOKE : frames, walk);
  }
}
