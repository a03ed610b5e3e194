package io.stackweave.internal.probe;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.stackweave.walker.ProcessMemory;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ByteChannel;
import java.util.Arrays;

/**
 * The probe in another process; {@code server/server.h} has the messages. That process's memory is
 * read directly where the kernel allows it, which costs it nothing, and otherwise by the probe.
 * Nothing that comes from there is trusted, since this process may be root's.
 */
public final class SocketLink implements Link, ProcessMemory, AutoCloseable {
  private static final int REQUEST_BYTES = NAME_BYTES + Long.BYTES * (ARGUMENTS + 1);
  private static final int REPLY_BYTES = 2 * Long.BYTES;

  /** The probe keeps as much resident as the largest read. */
  private static final int LARGEST_READ = 64 << 10;

  private final long pid;
  private final ByteChannel socket;
  private final ProcessReader reader;
  private ByteBuffer message = allocate(4096);
  private ByteBuffer records = ByteBuffer.allocate(0);
  private volatile boolean readsDirectly;

  private SocketLink(long pid, ByteChannel socket) {
    this.pid = pid;
    this.socket = socket;
    reader = new ProcessReader((int) pid);
  }

  /**
   * Takes over a socket that the probe has accepted. {@link Probe#load} must have been called.
   *
   * @throws IllegalStateException if the probe is of another release, or has hung up
   */
  public static SocketLink over(ByteChannel socket, long pid) {
    SocketLink link = new SocketLink(pid, socket);
    Probe.requireVersion(link.call("version"), "Process " + pid);
    link.readsDirectly =
        !link.reader.isDenied() || (link.call("allow_reading") == 1 && !link.reader.isDenied());
    return link;
  }

  public long pid() {
    return pid;
  }

  @Override
  public synchronized long call(String name, long[] arguments, byte[] buffer) {
    int sent = buffer.length;
    while (sent > 0 && buffer[sent - 1] == 0) {
      sent--;
    }
    if (message.capacity() < REQUEST_BYTES + buffer.length) {
      message = allocate(REQUEST_BYTES + buffer.length);
    }
    message.clear().put(Arrays.copyOf(name.getBytes(US_ASCII), NAME_BYTES));
    for (long argument : arguments) {
      message.putLong(argument);
    }
    message.putInt(buffer.length).putInt(sent).put(buffer, 0, sent).flip();
    try {
      while (message.hasRemaining()) {
        socket.write(message);
      }
      return receive(buffer);
    } catch (IOException e) {
      close();
      throw new LinkLostException(
          "Process " + pid + " has ended, or has hung up on a command that stood still for 10 s",
          e);
    }
  }

  @Override
  public ProcessMemory memory() {
    return this;
  }

  @Override
  public ByteBuffer records(long address, int length) {
    if (records.capacity() < length) {
      records = ByteBuffer.allocate(2 * length);
    }
    if (!read(address, records.array(), 0, length)) {
      throw new IllegalStateException("The samples in process " + pid + " cannot be read");
    }
    return records.slice(0, length).order(ByteOrder.nativeOrder());
  }

  @Override
  public boolean read(long address, byte[] into, int offset, int length) {
    if (readsDirectly) {
      if (reader.read(address, into, offset, length)) {
        return true;
      }
      // Yama lets only one process read at a time, and another command may have taken our place.
      readsDirectly = !reader.isDenied();
    }
    return !readsDirectly && readByProbe(address, into, offset, length);
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public boolean isLost() {
    try {
      call("version");
      return false;
    } catch (LinkLostException lost) {
      return true;
    }
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException unusable) {
      // The probe sees it end with this process.
    }
  }

  private boolean readByProbe(long address, byte[] into, int offset, int length) {
    try {
      for (int done = 0; done < length; done += LARGEST_READ) {
        byte[] piece = new byte[Math.min(LARGEST_READ, length - done)];
        if (call("read", Arrays.copyOf(new long[] {address + done}, ARGUMENTS), piece)
            != piece.length) {
          return false;
        }
        System.arraycopy(piece, 0, into, offset + done, piece.length);
      }
      return true;
    } catch (LinkLostException ended) {
      return false;
    }
  }

  private long call(String name) {
    return call(name, new long[ARGUMENTS], new byte[0]);
  }

  private long receive(byte[] buffer) throws IOException {
    message.clear();
    fillTo(REPLY_BYTES);
    long sent = message.getLong(Long.BYTES);
    if (sent < 0 || sent > buffer.length) {
      throw new IOException("a reply of " + sent + " bytes");
    }
    fillTo(REPLY_BYTES + (int) sent);
    message.get(REPLY_BYTES, buffer, 0, (int) sent);
    Arrays.fill(buffer, (int) sent, buffer.length, (byte) 0);
    return message.getLong(0);
  }

  private void fillTo(int bytes) throws IOException {
    while (message.position() < bytes) {
      if (socket.read(message) < 0) {
        throw new EOFException();
      }
    }
  }

  private static ByteBuffer allocate(int bytes) {
    return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
  }
}
