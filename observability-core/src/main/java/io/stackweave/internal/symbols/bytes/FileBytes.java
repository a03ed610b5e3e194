package io.stackweave.internal.symbols.bytes;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;

/**
 * An open file, which any thread may read or close. It is read by system call: a mapping would
 * fault when the file is truncated, and a channel would close when the reader is interrupted.
 */
public final class FileBytes extends Bytes implements AutoCloseable {
  private final Path path;
  private final BasicFileAttributes opened;
  private final RandomAccessFile file;

  private FileBytes(Path path, BasicFileAttributes opened) throws IOException {
    super(opened.size());
    this.path = path;
    this.opened = opened;
    this.file = new RandomAccessFile(path.toFile(), "r");
  }

  public static FileBytes open(Path path) {
    try {
      BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
      if (!attributes.isRegularFile()) {
        throw new BadFileException("not a regular file");
      }
      return new FileBytes(path, attributes);
    } catch (IOException e) {
      throw new BadFileException(e);
    }
  }

  /** Whether this very file was written to. Deleting or replacing it leaves ours as it was. */
  public boolean wasModified() {
    try {
      BasicFileAttributes now = Files.readAttributes(path, BasicFileAttributes.class);
      return Objects.equals(now.fileKey(), opened.fileKey())
          && (now.size() != size() || !now.lastModifiedTime().equals(opened.lastModifiedTime()));
    } catch (IOException deleted) {
      return false;
    }
  }

  @Override
  protected synchronized void copy(long position, byte[] into, int offset, int length) {
    try {
      file.seek(position);
      file.readFully(into, offset, length);
    } catch (IOException e) {
      throw new BadFileException(e);
    }
  }

  @Override
  public synchronized void close() {
    try {
      file.close();
    } catch (IOException ignored) {
      // Nothing was written, so nothing is lost.
    }
  }
}
