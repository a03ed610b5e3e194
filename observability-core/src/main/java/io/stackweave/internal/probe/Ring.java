package io.stackweave.internal.probe;

import io.stackweave.internal.target.SampleRecord;
import org.jspecify.annotations.Nullable;

/** The reading end of one client's ring. It must not be used after that client is deactivated. */
public final class Ring {
  private final int channel;
  private final long capacity;
  private final SampleRecord record;
  private int heldBytes;

  public Ring(int channel) {
    this.channel = channel;
    capacity = ProbeCalls.ringCapacity(channel);
    record = new SampleRecord(Probe.view(ProbeCalls.ringAddress(channel), capacity));
  }

  public long capacity() {
    return capacity;
  }

  /** The position behind the last record that a writer has begun. Positions only grow. */
  public long written() {
    return ProbeCalls.ringWritten(channel);
  }

  /** The position up to which records have been freed. */
  public long read() {
    return ProbeCalls.ringRead(channel);
  }

  public long used() {
    return ProbeCalls.ringUsed(channel);
  }

  /** As {@link #next}, but leaves a record that begins at or after a position in the ring. */
  public @Nullable SampleRecord nextBefore(long end) {
    SampleRecord found = next();
    if (found != null && ProbeCalls.ringRead(channel) >= end) {
      heldBytes = 0;
      return null;
    }
    return found;
  }

  /**
   * Frees the last record and returns the next, which is valid until the next call; null if there
   * is none yet.
   */
  public @Nullable SampleRecord next() {
    int offset = ProbeCalls.ringNext(channel, heldBytes);
    heldBytes = 0;
    if (offset < 0) {
      return null;
    }
    record.moveTo(offset);
    heldBytes = record.size();
    return record;
  }
}
