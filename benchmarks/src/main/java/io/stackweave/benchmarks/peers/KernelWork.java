package io.stackweave.benchmarks.peers;

import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;

/** Steps that spend their time in the kernel. */
final class KernelWork {
  private static final int PAGE = 4096, BLOCK = 256 * PAGE, MADV_DONTNEED = 4;

  private interface Step {
    void run() throws IOException;
  }

  private KernelWork() {}

  static Runnable readingRandomBytes() throws IOException {
    InputStream random = new FileInputStream("/dev/urandom");
    byte[] bytes = new byte[PAGE];
    return unchecked(() -> random.readNBytes(bytes, 0, bytes.length));
  }

  static Runnable touchingPages() {
    Function madvise = Function.getFunction("c", "madvise");
    Pointer block = new Memory(BLOCK + PAGE).align(PAGE);
    ByteBuffer pages = block.getByteBuffer(0, BLOCK);
    return () -> {
      for (int at = 0; at < BLOCK; at += PAGE) {
        pages.put(at, (byte) 1);
      }
      madvise.invokeInt(new Object[] {block, (long) BLOCK, MADV_DONTNEED});
    };
  }

  static Runnable askingAnEcho() throws IOException {
    Pipe there = Pipe.open();
    Pipe back = Pipe.open();
    ByteBuffer question = ByteBuffer.allocateDirect(1);
    ByteBuffer answer = ByteBuffer.allocateDirect(1);
    Workloads.start(
        "echo",
        unchecked(
            () -> {
              while (there.source().read(answer.clear()) >= 0) {
                back.sink().write(answer.flip());
              }
            }));
    return unchecked(
        () -> {
          there.sink().write(question.clear());
          back.source().read(question.clear());
        });
  }

  private static Runnable unchecked(Step step) {
    return () -> {
      try {
        step.run();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    };
  }
}
