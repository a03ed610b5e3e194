package io.stackweave.internal.heap.copy;

import io.stackweave.BusyException;
import io.stackweave.internal.heap.vm.StillMemory;
import io.stackweave.internal.host.room.CopyRoom;
import io.stackweave.internal.probe.Link;
import io.stackweave.internal.probe.LinkLostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/**
 * A child of the JVM's process, made at a safepoint, which only hands out its memory. The probe
 * passes our reads on, so they need no right to trace. {@code copy/copy.h} is the other end.
 */
public final class FrozenCopy implements StillMemory, AutoCloseable {
  /** Of its process, which otherwise looks like the JVM. */
  public static final String NAME = "stackweave-copy";

  private static final int GAUGE_BYTES = 512, LABEL_AT = 480, ALLOWANCE_AT = 504;
  private static final long DONE = 1, NO_SAFEPOINT = -1001;
  private static final long SHORT_OF_MEMORY = 1, CANNOT_WATCH = 2;
  private static final long NO_MEMORY = -12, BUSY = -16;
  private static final byte[] NO_BUFFER = {};

  static final String RAN_SHORT =
      "The frozen copy was ended, because the application wrote to so much of its heap meanwhile"
          + " that memory ran short";

  private final Link link;
  private final long processBytes;
  private final long pauseNanos;
  private byte[] buffer = NO_BUFFER;
  private boolean ended;

  /**
   * Makes one.
   *
   * @param safepointState where the VM keeps it; 0 to get into a safepoint through JVMTI
   */
  public FrozenCopy(
      Link link, long safepointState, List<CopyRoom.Gauge> gauges, long processBytes) {
    this.link = link;
    this.processBytes = processBytes;
    pauseNanos = call("copy_freeze", safepointState, 0, plan(gauges));
    if (pauseNanos == BUSY) {
      throw new BusyException("The heap of this JVM is being read already; wait for that to end");
    }
    if (pauseNanos < 0) {
      throw new NoCopyException("No frozen copy can be made, because " + why(), processBytes);
    }
  }

  /** For how long the application stood still. */
  public long pauseNanos() {
    return pauseNanos;
  }

  @Override
  public boolean read(long address, byte[] into, int offset, int length) {
    boolean whole = offset == 0 && length == into.length;
    if (!whole && buffer.length != length) {
      buffer = new byte[length];
    }
    byte[] bytes = whole ? into : buffer;
    Arrays.fill(bytes, (byte) 0);
    boolean worked = checked(call("copy_read", address, 0, bytes));
    if (!whole) {
      System.arraycopy(bytes, 0, into, offset, length);
    }
    return worked;
  }

  @Override
  public void drop(long address, long length) {
    checked(call("copy_drop", address, length, NO_BUFFER));
  }

  /**
   * The copy ends if it hears nothing for a minute. This tells it to stay, and fails if it left.
   */
  public void keepAlive() {
    drop(0, 0);
  }

  @Override
  public void close() {
    try {
      end();
    } catch (LinkLostException endedWithTheLink) {
      // The probe ends a copy whose reader has gone.
    }
  }

  private long end() {
    boolean endedBefore = ended;
    ended = true;
    return endedBefore ? 0 : call("copy_end", 0, 0, NO_BUFFER);
  }

  private boolean checked(long result) {
    if (result >= 0) {
      return result == DONE;
    }
    long code = end();
    throw new NoCopyException(
        code == SHORT_OF_MEMORY
            ? RAN_SHORT
            : code == CANNOT_WATCH
                ? "The frozen copy ended, because it could not watch its container's memory"
                : "The frozen copy was killed, or was not read for a minute",
        processBytes);
  }

  private String why() {
    if (pauseNanos == Link.REFUSED) {
      return "the probe in this JVM is of an older release";
    }
    if (pauseNanos == NO_SAFEPOINT) {
      return "the heap has no room for the few objects that reaching a safepoint takes";
    }
    return pauseNanos == NO_MEMORY
        ? "the kernel will not promise the memory for one (see vm.overcommit_memory)"
        : "the JVM may start no process or open no socket (errno " + -pauseNanos + ")";
  }

  private long call(String name, long first, long second, byte[] bytes) {
    return link.call(name, Arrays.copyOf(new long[] {first, second}, Link.ARGUMENTS), bytes);
  }

  private static byte[] plan(List<CopyRoom.Gauge> gauges) {
    ByteBuffer plan = ByteBuffer.allocate(2 * GAUGE_BYTES).order(ByteOrder.nativeOrder());
    for (int index = 0; index < gauges.size(); index++) {
      CopyRoom.Gauge gauge = gauges.get(index);
      byte[] path = gauge.path().getBytes(StandardCharsets.UTF_8);
      int at = GAUGE_BYTES * index;
      plan.put(at, path, 0, Math.min(path.length, LABEL_AT - 1))
          .put(at + LABEL_AT, gauge.label().getBytes(StandardCharsets.US_ASCII))
          .putLong(at + ALLOWANCE_AT, gauge.allowance());
    }
    return plan.array();
  }
}
