package io.stackweave.internal.probe;

import io.stackweave.walker.ProcessMemory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * This process's memory, read by system call except where it is known never to be unmapped.
 * Thread-safe.
 */
public final class LiveMemory implements ProcessMemory {
  private static final int CHUNK = 32 * 1024;

  private final ByteBuffer scratch = ByteBuffer.allocateDirect(CHUNK);
  private final long scratchAddress = Probe.addressOf(scratch);
  private volatile Resident[] residents = {};

  LiveMemory() {}

  private record Resident(long start, ByteBuffer bytes, @Nullable ByteBuffer committedEnd) {
    boolean holds(long address, int length) {
      return address >= start
          && address - start <= bytes.capacity() - length
          && (committedEnd == null || address + length <= committedEnd.getLong(0));
    }
  }

  /**
   * Lets a range be read directly.
   *
   * @param committedEndAt the address of a pointer, which only grows, to the end of the readable
   *     part; 0 if all is readable
   */
  public synchronized void keepResident(long start, long size, long committedEndAt) {
    for (Resident known : residents) {
      if (known.start() == start) {
        return;
      }
    }
    if (size <= Integer.MAX_VALUE) {
      Resident[] more = Arrays.copyOf(residents, residents.length + 1);
      more[residents.length] =
          new Resident(
              start,
              Probe.view(start, size),
              committedEndAt == 0 ? null : Probe.view(committedEndAt, Long.BYTES));
      residents = more;
    }
  }

  @Override
  public boolean read(long address, byte[] into, int offset, int length) {
    for (Resident resident : residents) {
      if (resident.holds(address, length)) {
        resident.bytes().get((int) (address - resident.start()), into, offset, length);
        return true;
      }
    }
    for (int done = 0; done < length; done += CHUNK) {
      if (!readChunk(address + done, into, offset + done, Math.min(CHUNK, length - done))) {
        return false;
      }
    }
    return true;
  }

  private synchronized boolean readChunk(long address, byte[] into, int offset, int length) {
    if (OwnCalls.read(scratchAddress, address, length) != length) {
      return false;
    }
    scratch.get(0, into, offset, length);
    return true;
  }
}
