package io.stackweave.internal.probe;

import io.stackweave.internal.target.SampleRecord;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The reading end of one client's ring. It takes the records in batches, and must not be used after
 * that client is deactivated.
 */
public final class Ring {
  private final ProbeCalls probe;
  private final int channel;
  private final long capacity;
  private final long[] batch = new long[3];
  private SampleRecord record = new SampleRecord(ByteBuffer.allocate(0));
  private long batchPosition;
  private int batchBytes;
  private int offset;

  public Ring(ProbeCalls probe, int channel) {
    this.probe = probe;
    this.channel = channel;
    capacity = probe.ringCapacity(channel);
    take();
  }

  public long capacity() {
    return capacity;
  }

  /** The position behind the last record that a writer has begun. Positions only grow. */
  public long written() {
    return probe.ringWritten(channel);
  }

  /** The position up to which records have been read. */
  public long read() {
    return batchPosition + offset;
  }

  /** For any thread. */
  public long used() {
    return probe.ringUsed(channel);
  }

  /** The next record, which is valid until the next call; null if there is none yet. */
  public @Nullable SampleRecord next() {
    return nextBefore(Long.MAX_VALUE);
  }

  /** As {@link #next}, but leaves a record that begins at or after a position in the ring. */
  public @Nullable SampleRecord nextBefore(long end) {
    if ((offset == batchBytes && !take()) || read() >= end) {
      return null;
    }
    // The probe may be in a process that is damaged, or belongs to another user.
    check(batchBytes - offset >= SampleRecord.HEADER_BYTES);
    record.moveTo(offset);
    check(record.size() <= batchBytes - offset && record.isWhole());
    check(record.slot() >= 0 && record.slot() < ProbeCalls.MAX_THREADS);
    check(record.channel() >= channel && record.channel() < channel + ProbeCalls.CLIENT_CHANNELS);
    offset += record.size();
    return record;
  }

  private boolean take() {
    probe.ringTake(channel, batch);
    check(batch[2] >= 0 && batch[2] <= Math.min(capacity, Integer.MAX_VALUE / 8));
    if (batch[2] > 0) {
      record = new SampleRecord(probe.link().records(batch[0], (int) batch[2]));
    }
    batchPosition = batch[1];
    batchBytes = (int) batch[2];
    offset = 0;
    return batchBytes > 0;
  }

  private static void check(boolean sound) {
    if (!sound) {
      throw new IllegalStateException(
          "The probe's samples are damaged. Native code in that JVM may write to memory that is not"
              + " its own.");
    }
  }
}
