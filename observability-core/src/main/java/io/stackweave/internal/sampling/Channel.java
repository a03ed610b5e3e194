package io.stackweave.internal.sampling;

import io.stackweave.internal.background.Daemons;
import io.stackweave.internal.probe.ProbeCalls;

/** One of the probe's channels, from {@link Sampler#allot} until it is closed. */
public final class Channel {
  private final Sampler sampler;
  private final int number;
  private final Receiver receiver;
  private int kind;
  private long conditionsSince = System.nanoTime();

  Channel(Sampler sampler, int number, Receiver receiver) {
    this.sampler = sampler;
    this.number = number;
    this.receiver = receiver;
  }

  /** What the probe calls it. */
  public int number() {
    return number;
  }

  /** A bit that no other channel of this client has. */
  public int bit() {
    return 1 << (number % ProbeCalls.CLIENT_CHANNELS);
  }

  public Receiver receiver() {
    return receiver;
  }

  /** Starts sampling. The kind is one of {@link ProbeCalls}, and gives the interval its unit. */
  public void open(int kind, long interval) {
    this.kind = kind;
    if (sampler.probe().channelOpen(number, kind, interval) == 0) {
      throw Daemons.noThread("stackweave-pace");
    }
  }

  /** Includes a thread, as all are at first, or leaves it out. */
  public void select(KnownThread thread, boolean selected) {
    sampler.probe().threadSelect(thread.slot, thread.serial, number, selected ? 1 : 0);
  }

  /** Returns the weight that has found no stack since the last call. */
  public long takeLost() {
    return sampler.probe().channelTakeLost(number);
  }

  /** Leaves nothing with the probe that a sudden end of its process would take along. */
  void checkpoint() {
    if (kind == ProbeCalls.WALL) {
      sampler.probe().channelCheckpoint(number);
    }
  }

  /** Delivers its samples up to now, and none after. Returns when that was. */
  public long flush() {
    sampler.makeRoom();
    long position = sampler.probe().channelFlush(number);
    long flushedAt = System.nanoTime();
    sampler.drainTo(position);
    noteConditions();
    return flushedAt;
  }

  /** Stops sampling, and delivers what it has left in the ring. Returns when it stopped. */
  public long close() {
    try {
      sampler.makeRoom();
      sampler.probe().channelClose(number);
      long stoppedAt = System.nanoTime();
      sampler.drainAll();
      noteConditions();
      return stoppedAt;
    } finally {
      discard();
    }
  }

  private void noteConditions() {
    sampler.probe().guardHandlers();
    Condition.noteAll(sampler.probe(), conditionsSince, receiver);
    conditionsSince = System.nanoTime();
  }

  /** Stops sampling without reading the ring. Does nothing if it is closed. */
  public void discard() {
    if (sampler.release(this)) {
      sampler.probe().channelClose(number);
    }
  }
}
