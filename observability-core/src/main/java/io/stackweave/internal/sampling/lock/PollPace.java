package io.stackweave.internal.sampling.lock;

import io.stackweave.internal.probe.OwnCalls;
import java.util.function.LongConsumer;

/** Times the polls of a lock profile, so that they keep to their share of a core. */
final class PollPace {
  private final int share;
  private long polledAt;
  private long lastWork;
  private long restsUntil;

  /** The polls may take one part in so many. */
  PollPace(int share) {
    this.share = share;
  }

  void start(long now) {
    polledAt = restsUntil = now;
  }

  /** Runs a poll, and tells it how many nanoseconds it stands for. */
  void poll(LongConsumer poll) {
    int tid = OwnCalls.currentTid();
    long cpu = OwnCalls.threadCpuTime(tid);
    long now = System.nanoTime();
    poll.accept(now - polledAt);
    polledAt = now;
    // One slow poll, such as the one that loads classes, is no reason to rest.
    long work = OwnCalls.threadCpuTime(tid) - cpu;
    restsUntil = now + share * Math.min(work, lastWork);
    lastWork = work;
  }

  long restsUntil() {
    return restsUntil;
  }
}
