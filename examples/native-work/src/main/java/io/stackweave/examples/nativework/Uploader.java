package io.stackweave.examples.nativework;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.GZIPOutputStream;

/** Compresses with zlib, through the JDK. */
final class Uploader {
  void gzip(byte[] log) {
    try (OutputStream out = new GZIPOutputStream(OutputStream.nullOutputStream(), 1 << 16)) {
      out.write(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
