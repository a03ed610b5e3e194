package io.stackweave.internal.bridge;

import io.stackweave.Capture;
import io.stackweave.internal.background.Daemons;
import io.stackweave.internal.output.RecordedCapture;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A capture in a format, for a server that pulls its answer. A thread writes a few blocks ahead of
 * the reader, so an output of any length takes the same heap.
 */
public final class Download extends InputStream {
  private static final int BLOCK_BYTES = 64 << 10;
  private static final int BLOCKS_AHEAD = 4;

  /** A reader that takes nothing for so long has gone, and a writer that gives nothing is stuck. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final ByteBuffer END = ByteBuffer.allocate(0);

  private final BlockingQueue<ByteBuffer> blocks = new ArrayBlockingQueue<>(BLOCKS_AHEAD);
  private final CompletableFuture<Boolean> begun = new CompletableFuture<>();
  private volatile @Nullable Throwable failure;
  private volatile boolean closed;
  private ByteBuffer current = ByteBuffer.allocate(0);
  private boolean ended;

  private Download() {}

  /** Returns once the first block is written, so that a refusal is thrown here and not later. */
  public static Download of(Capture capture, String format) {
    RecordedCapture recorded = new RecordedCapture(RecordedCapture.recordingOf(capture));
    Download download = new Download();
    Daemons.start("stackweave-download", () -> download.fill(recorded, format));
    Daemons.await(download.begun, PATIENCE, "The output");
    return download;
  }

  /** Throws what {@link #of} would, and writes nothing. */
  public static void check(Capture capture, String format) {
    new RecordedCapture(RecordedCapture.recordingOf(capture)).check(format);
  }

  @Override
  public int read() throws IOException {
    return next() ? current.get() & 0xff : -1;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (length == 0 || !next()) {
      return length == 0 ? 0 : -1;
    }
    int count = Math.min(length, current.remaining());
    current.get(into, offset, count);
    return count;
  }

  @Override
  public void close() {
    closed = true;
    blocks.clear();
  }

  /** An output that is cut short ends in an exception, so that it never looks whole. */
  private boolean next() throws IOException {
    while (!ended && !current.hasRemaining()) {
      try {
        ByteBuffer block = blocks.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        if (block == null || failure != null) {
          throw new IOException("The output was cut short", failure);
        }
        current = block;
        ended = !block.hasRemaining();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException();
      }
    }
    return !ended;
  }

  private void fill(RecordedCapture capture, String format) {
    try {
      Blocks out = new Blocks();
      capture.write(format, out);
      out.handOver();
      offer(END);
    } catch (IOException | RuntimeException | Error e) {
      failure = e;
      begun.completeExceptionally(e);
      // A full queue wakes the reader just as well.
      boolean unused = blocks.offer(END);
    }
  }

  private void offer(ByteBuffer block) throws IOException {
    try {
      if (closed || !blocks.offer(block, PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
        throw new IOException("The reader has gone");
      }
      begun.complete(true);
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
  }

  private final class Blocks extends OutputStream {
    private ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES);

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      for (int done = 0; done < length; ) {
        if (!block.hasRemaining()) {
          handOver();
        }
        int count = Math.min(length - done, block.remaining());
        block.put(bytes, offset + done, count);
        done += count;
      }
    }

    void handOver() throws IOException {
      if (block.position() > 0) {
        offer(block.flip());
        block = ByteBuffer.allocate(BLOCK_BYTES);
      }
    }
  }
}
