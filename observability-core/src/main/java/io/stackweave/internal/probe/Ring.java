package io.stackweave.internal.probe;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The reading end of the probe's ring. It must not be used after the probe is deactivated. */
public final class Ring {
  private final ByteBuffer bytes = Probe.view(ProbeCalls.ringAddress(), ProbeCalls.ringCapacity());
  private final SampleRecord record = new SampleRecord(bytes);
  private int heldBytes;

  /**
   * Frees the last record and returns the next, which is valid until the next call; null if there
   * is none yet.
   */
  public @Nullable SampleRecord next() {
    int offset = ProbeCalls.ringNext(heldBytes);
    heldBytes = 0;
    if (offset < 0) {
      return null;
    }
    record.moveTo(offset);
    heldBytes = record.size();
    return record;
  }
}
