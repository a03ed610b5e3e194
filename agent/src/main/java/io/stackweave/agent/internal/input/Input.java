package io.stackweave.agent.internal.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A file or folder to read.
 *
 * @param path where its content is, which may be an unpacked copy
 * @param name what the user called it
 * @param head a file's first bytes, one in each character; empty for a folder
 */
public record Input(Path path, String name, String head) {
  private static final int HEAD_BYTES = 64 << 10;
  private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";

  static Input of(Path path, String name) throws IOException {
    if (Files.isDirectory(path)) {
      return new Input(path, name, "");
    }
    try (InputStream in = Files.newInputStream(path)) {
      return new Input(
          path, name, new String(in.readNBytes(HEAD_BYTES), StandardCharsets.ISO_8859_1));
    }
  }

  public boolean isFolder() {
    return Files.isDirectory(path);
  }

  /** The head from its first visible character on. */
  String text() {
    return head.substring(markLength()).stripLeading();
  }

  BufferedReader reader() throws IOException {
    InputStream in = Files.newInputStream(path);
    in.skipNBytes(markLength());
    return new BufferedReader(new InputStreamReader(in, UTF_8));
  }

  public IOException fault(String cause) {
    return new IOException("Cannot read " + name + ": " + cause);
  }

  private int markLength() {
    return head.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length() : 0;
  }
}
