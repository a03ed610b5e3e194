package io.stackweave.examples.leaks;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** Compresses with zstd, a JNI library, whose streams hold native memory until they are closed. */
final class Exports {
  /** Takes more native memory than the leak does, and gives it all back. */
  void archive(byte[] report) {
    try (OutputStream zstd = open()) {
      zstd.write(report);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The native leak: the stream is flushed, and never closed. */
  void preview(byte[] report) {
    try {
      OutputStream zstd = open();
      zstd.write(report);
      zstd.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private OutputStream open() throws IOException {
    return new ZstdOutputStreamNoFinalizer(OutputStream.nullOutputStream(), 1).setWindowLog(16);
  }
}
