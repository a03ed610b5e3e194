package io.stackweave.internal.probe;

import io.stackweave.walker.ProcessMemory;
import java.nio.ByteBuffer;

/** Another process's memory, read by system call. Thread-safe. The probe must be loaded. */
public final class ProcessReader implements ProcessMemory {
  private static final int CHUNK = 32 * 1024;

  private final int pid;
  private final ByteBuffer scratch = ByteBuffer.allocateDirect(CHUNK);
  private final long scratchAddress = Probe.addressOf(scratch);

  public ProcessReader(int pid) {
    this.pid = pid;
  }

  /** Whether the kernel refuses to let us read the process at all. */
  public synchronized boolean isDenied() {
    int result = OwnCalls.processRead(pid, scratchAddress, 0, 1);
    return result == -Tracer.DENIED || result == -Tracer.NO_SUCH_CALL;
  }

  @Override
  public synchronized boolean read(long address, byte[] into, int offset, int length) {
    for (int done = 0; done < length; done += CHUNK) {
      int count = Math.min(CHUNK, length - done);
      if (OwnCalls.processRead(pid, scratchAddress, address + done, count) != count) {
        return false;
      }
      scratch.get(0, into, offset + done, count);
    }
    return true;
  }
}
