package io.stackweave.internal.probe;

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

  public long used() {
    return ProbeCalls.ringUsed(channel);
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
