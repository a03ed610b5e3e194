package io.stackweave.examples.nativework;

import com.github.luben.zstd.Zstd;

/** Compresses with zstd, a JNI library, while it holds a monitor. So its callers queue up. */
final class Archive {
  private static final int LEVEL = 12;

  private long size;

  synchronized long append(byte[] log) {
    size += Zstd.compress(log, LEVEL).length;
    return size;
  }
}
