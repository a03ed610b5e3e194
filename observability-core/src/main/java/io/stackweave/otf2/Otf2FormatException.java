package io.stackweave.otf2;

import java.io.IOException;

/** A file is damaged, cut short or not OTF2. The message has the file, the offset and the cause. */
public final class Otf2FormatException extends IOException {
  private static final long serialVersionUID = 1L;

  private final String file;
  private final long offset;

  public Otf2FormatException(String file, long offset, String cause) {
    super(file + ", offset " + offset + ": " + cause);
    this.file = file;
    this.offset = offset;
  }

  /** The file's path; inside a zip, as in {@code capture.zip!/traces.def}. */
  public String file() {
    return file;
  }

  /** Where in the file the fault was found, in bytes. */
  public long offset() {
    return offset;
  }
}
