package io.stackweave.agent.internal.input.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.XmlStreamReader;
import org.jspecify.annotations.Nullable;

/**
 * A file, pipe or folder. Its first bytes tell its kind, and then its content is read once: as
 * {@link #reader text}, or as a {@link #file}.
 */
public final class Input implements Closeable {
  /** The end of the message about a file that holds no capture. */
  public static final String CURE =
      "; give a capture that is saved as OTF2, JFR, JSON or collapsed stacks, a thread dump or an"
          + " hs_err log";

  /** How each {@link #skipped} note begins. */
  public static final String SKIPPED = "Left out of ";

  private static final int HEAD_BYTES = 64 << 10;
  private static final String GZIP = "\u001f\u008b";
  private static final long MOST_BYTES = 4L << 30;

  /** A real JFR file or archive shrinks to a twentieth at best. */
  private static final int MOST_UNPACKED_SHARE = 100;

  private static final long ALWAYS_UNPACKED_BYTES = 32 << 20;

  private final Path path;
  private InputStream content = InputStream.nullInputStream();
  private String head = "";
  private boolean packed;
  private @Nullable String text;
  private @Nullable Path copy;

  public Input(Path path) {
    this.path = path;
  }

  /** Reads the first bytes. A browser may have gzipped a download once more. */
  public void open() throws IOException {
    if (!Files.exists(path)) {
      throw fault("there is no such file");
    }
    if (!Files.isReadable(path)) {
      throw fault("this user may not read it");
    }
    if (!isFolder()) {
      peek(new FileInputStream(path.toFile()));
      for (int layers = 0; layers < 2 && head.startsWith(GZIP); layers++) {
        packed = true;
        peek(new GZIPInputStream(content, HEAD_BYTES));
      }
    }
  }

  /** What the user called it. */
  public String name() {
    return path.toString();
  }

  public boolean isFolder() {
    return Files.isDirectory(path);
  }

  /** The first bytes, one in each character; empty for a folder. */
  public String head() {
    return head;
  }

  /** The head as text, from its first visible character on. */
  public String text() throws IOException {
    if (text == null) {
      text =
          IOUtils.toString(decode(new ByteArrayInputStream(head.getBytes(ISO_8859_1))))
              .stripLeading();
    }
    return text;
  }

  /** Whether the head is text, which may have a stray control character. */
  public boolean isText() throws IOException {
    return text().chars().filter(c -> c < '\t' || (c > '\r' && c < '\u001b')).count() * 100
        <= text().length();
  }

  public Reader reader() throws IOException {
    return decode(upTo(MOST_BYTES, "it has more than 4 GB of text; cut out the part you need"));
  }

  /** For a format that is not read from start to end. A pipe or a gzip file is copied. */
  public Path file() throws IOException {
    if (isFolder() || (Files.isRegularFile(path) && !packed)) {
      return path;
    }
    long most =
        Files.isRegularFile(path)
            ? Math.min(MOST_BYTES, ALWAYS_UNPACKED_BYTES + MOST_UNPACKED_SHARE * Files.size(path))
            : MOST_BYTES;
    copy = Files.createTempFile("stackweave-", ".input");
    try (OutputStream out = Files.newOutputStream(copy)) {
      String size = "it needs more than " + (most >> 20) + " MB in the temporary folder";
      upTo(most, size + "; give it as a plain file, unpacked").transferTo(out);
    }
    return copy;
  }

  public IOException fault(String cause) {
    return new IOException("Cannot read " + name() + ": " + cause);
  }

  public IOException unknown() {
    return fault("its content is in no format that Stackweave knows" + CURE);
  }

  /** A note about a part of the file that is in no result. */
  public String skipped(String what) {
    return SKIPPED + path.getFileName() + ": " + what + ".";
  }

  /** Puts the user's name for the file in place of the copy's. */
  public IOException underItsOwnName(IOException failure) {
    return copy == null
        ? failure
        : new IOException(
            String.valueOf(failure.getMessage()).replace(copy.toString(), name()), failure);
  }

  @Override
  public void close() throws IOException {
    content.close();
    if (copy != null) {
      Files.delete(copy);
    }
  }

  /** UTF-8, or what a byte order mark says. Despite its name, this reader takes any text. */
  private static Reader decode(InputStream bytes) throws IOException {
    return XmlStreamReader.builder().setInputStream(bytes).get();
  }

  private void peek(InputStream bytes) throws IOException {
    content = new BufferedInputStream(bytes, HEAD_BYTES);
    content.mark(HEAD_BYTES);
    head = new String(content.readNBytes(HEAD_BYTES), ISO_8859_1);
    content.reset();
  }

  private InputStream upTo(long bytes, String refusal) throws IOException {
    return BoundedInputStream.builder()
        .setInputStream(content)
        .setMaxCount(bytes + 1)
        .setOnMaxCount(
            (most, count) -> {
              throw fault(refusal);
            })
        .get();
  }
}
