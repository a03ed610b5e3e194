package io.stackweave.internal.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.internal.probe.LinkLostException;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.target.ProcFolder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/**
 * Another process's folder. The probe reads what this user may not, and the files of the threads in
 * a container, where they have other ids.
 */
record ProbedFolder(ProcFolder direct, ProbeCalls probe, boolean sameIds) implements ProcFolder {
  private static final int PIECE = 32 << 10, LARGEST_FILE = 64 << 20;

  @Override
  public InputStream open(String name) throws IOException {
    try {
      // The right to read a thread's "syscall" is checked only when it is read.
      if (!name.startsWith("task/") || (sameIds && !name.endsWith("/syscall"))) {
        return direct.open(name);
      }
    } catch (IOException deniedOrGone) {
      // The process may read its own.
    }
    return new ByteArrayInputStream(byProbe(name, false));
  }

  @Override
  public String readLink(String name) throws IOException {
    try {
      return direct.readLink(name);
    } catch (IOException deniedOrGone) {
      return new String(byProbe(name, true), UTF_8);
    }
  }

  @Override
  public List<String> list(String name) {
    return direct.list(name);
  }

  private byte[] byProbe(String name, boolean isLink) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    byte[] piece = new byte[name.startsWith("task/") ? 4096 : PIECE];
    try {
      for (int count = piece.length; count == piece.length && all.size() < LARGEST_FILE; ) {
        count = probe.readOwnFile(name, isLink, all.size(), piece);
        if (count < 0 || count > piece.length) {
          throw new IOException("The JVM cannot read its own /proc/self/" + name);
        }
        all.write(piece, 0, count);
      }
    } catch (LinkLostException e) {
      throw new IOException(e.getMessage(), e);
    }
    return all.toByteArray();
  }
}
