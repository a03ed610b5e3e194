package io.stackweave.agent.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads what one {@link WireOutput} wrote. It reads ahead, which loses nothing because each end
 * waits for an answer to such a message, or hangs up after it.
 */
final class WireInput {
  private final InputStream in;
  private final byte[] buffer = new byte[4096];
  private final List<String> strings = new ArrayList<>();
  private int position;
  private int limit;

  WireInput(InputStream in) {
    this.in = in;
  }

  long number() throws IOException {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      if (position == limit) {
        fill();
      }
      byte next = buffer[position++];
      value |= (long) (next & 0x7f) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  int integer() throws IOException {
    return (int) number();
  }

  boolean flag() throws IOException {
    return number() != 0;
  }

  String string() throws IOException {
    int index = integer();
    if (index == strings.size()) {
      strings.add(new String(bytes(), UTF_8));
    }
    return strings.get(index);
  }

  List<String> strings() throws IOException {
    List<String> texts = new ArrayList<>();
    for (long left = number(); left > 0; left--) {
      texts.add(string());
    }
    return texts;
  }

  byte[] bytes() throws IOException {
    byte[] bytes = new byte[integer()];
    for (int done = 0; done < bytes.length; ) {
      if (position == limit) {
        fill();
      }
      int count = Math.min(limit - position, bytes.length - done);
      System.arraycopy(buffer, position, bytes, done, count);
      position += count;
      done += count;
    }
    return bytes;
  }

  private void fill() throws IOException {
    position = 0;
    limit = Math.max(0, in.read(buffer));
    if (limit == 0) {
      throw new EOFException();
    }
  }
}
