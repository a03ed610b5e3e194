package io.stackweave.agent.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes one message's numbers and strings. A number takes seven bits to a byte. A string is
 * written at its first use, after the index that stands for it from then on.
 */
final class WireOutput {
  private static final int LONGEST_NUMBER = 10;

  private final OutputStream out;
  private final byte[] buffer = new byte[4096];
  private final Map<String, Integer> strings = new HashMap<>();
  private int used;

  WireOutput(OutputStream out) {
    this.out = out;
  }

  void number(long value) throws IOException {
    if (buffer.length - used < LONGEST_NUMBER) {
      drain();
    }
    long rest = value;
    for (; rest >>> 7 != 0; rest >>>= 7) {
      buffer[used++] = (byte) (rest | 0x80);
    }
    buffer[used++] = (byte) rest;
  }

  void flag(boolean value) throws IOException {
    number(value ? 1 : 0);
  }

  void string(String text) throws IOException {
    Integer known = strings.get(text);
    number(known == null ? strings.size() : known);
    if (known == null) {
      strings.put(text, strings.size());
      bytes(text.getBytes(UTF_8));
    }
  }

  void strings(List<String> texts) throws IOException {
    number(texts.size());
    for (String text : texts) {
      string(text);
    }
  }

  void bytes(byte[] bytes) throws IOException {
    number(bytes.length);
    if (bytes.length > buffer.length - used) {
      drain();
      out.write(bytes);
    } else {
      System.arraycopy(bytes, 0, buffer, used, bytes.length);
      used += bytes.length;
    }
  }

  void finish() throws IOException {
    drain();
    out.flush();
  }

  private void drain() throws IOException {
    out.write(buffer, 0, used);
    used = 0;
  }
}
