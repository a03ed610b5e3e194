package io.stackweave.examples.leaks;

import com.github.luben.zstd.ZstdCompressCtx;

/** Compresses with zstd, a JNI library, whose contexts hold native memory until they are closed. */
final class Exports {
  /** Takes more native memory than the leak does, and gives it all back. */
  byte[] archive(byte[] report) {
    try (ZstdCompressCtx context = new ZstdCompressCtx()) {
      return context.compress(report);
    }
  }

  /** The native leak: nothing closes this context. */
  byte[] preview(byte[] report) {
    return new ZstdCompressCtx().compress(report);
  }
}
