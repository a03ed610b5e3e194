package io.stackweave.internal.session;

import io.stackweave.internal.probe.Link;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.walker.ProcessMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A probe in a process that has no JVM, no threads and no memory. Its records are the test's. */
final class FakeProbe implements Link {
  private final Queue<ByteBuffer> waiting = new ConcurrentLinkedQueue<>();
  private ByteBuffer taken = ByteBuffer.allocate(0);
  private long read;
  private long written;
  volatile int channel;
  volatile long lost;
  volatile boolean gone;

  /** A thread's weight that has no stack. */
  ByteBuffer silent(int tid, long weight) {
    return ByteBuffer.allocate(SampleRecord.HEADER_BYTES)
        .order(ByteOrder.nativeOrder())
        .putInt(8, SampleRecord.HEADER_BYTES)
        .putShort(12, (short) SampleRecord.SILENT)
        .putShort(14, (short) channel)
        .putInt(16, tid)
        .putInt(20, tid)
        .putLong(24, tid)
        .putLong(32, System.nanoTime())
        .putLong(40, weight);
  }

  synchronized void write(ByteBuffer batch) {
    written += batch.capacity();
    waiting.add(batch);
  }

  synchronized boolean isEmpty() {
    return read == written;
  }

  @Override
  public synchronized long call(String name, long[] arguments, byte[] buffer) {
    if (gone) {
      throw new IllegalStateException("The process has ended");
    }
    return switch (name) {
      case "ring_take" -> take(ByteBuffer.wrap(buffer).order(ByteOrder.nativeOrder()));
      case "ring_written", "channel_flush" -> written;
      case "ring_capacity" -> 1 << 20;
      case "channel_take_lost" -> lost;
      case "maintain" -> 50 << 8;
      case "read_own_file" -> -1;
      case "channel_open" -> {
        channel = (int) arguments[0];
        yield 1;
      }
      default -> 0;
    };
  }

  @Override
  public ProcessMemory memory() {
    return (address, into, offset, length) -> false;
  }

  @Override
  public ByteBuffer records(long address, int length) {
    return taken;
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public boolean isLost() {
    return gone;
  }

  private long take(ByteBuffer batch) {
    read += taken.capacity();
    taken = waiting.isEmpty() ? ByteBuffer.allocate(0) : waiting.remove();
    batch.putLong(0).putLong(read).putLong(taken.capacity());
    return 0;
  }
}
