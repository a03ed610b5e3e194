package io.stackweave.agent.internal.input.file;

import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** The lines of a text. Unlike the JDK's reader, it refuses a line that would fill the heap. */
public final class Lines {
  /** A collapsed stack of 5,000 frames has about half a million. */
  private static final int MOST_CHARACTERS = 8 << 20;

  private final Input input;
  private final Reader reader;
  private final char[] buffer = new char[64 << 10];
  private final StringBuilder line = new StringBuilder();
  private int at;
  private int end;
  private boolean afterReturn;
  private long number;

  public Lines(Input input) throws IOException {
    this.input = input;
    reader = input.reader();
  }

  /** Null at the end. */
  public @Nullable String next() throws IOException {
    line.setLength(0);
    number++;
    while (at < end || fill()) {
      if (afterReturn && buffer[at] == '\n') {
        at++;
      }
      afterReturn = false;
      int start = at;
      while (at < end && buffer[at] != '\n' && buffer[at] != '\r') {
        at++;
      }
      if (line.append(buffer, start, at - start).length() > MOST_CHARACTERS) {
        throw input.fault("line " + number + " has more than 8 million characters" + Input.CURE);
      }
      if (at < end) {
        afterReturn = buffer[at++] == '\r';
        return line.toString();
      }
    }
    return line.isEmpty() ? null : line.toString();
  }

  /** Of the last line, from 1. */
  public long number() {
    return number;
  }

  private boolean fill() throws IOException {
    at = 0;
    end = reader.read(buffer);
    return end > 0;
  }
}
