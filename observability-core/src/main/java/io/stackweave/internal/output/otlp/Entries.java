package io.stackweave.internal.output.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.internal.output.protobuf.Message;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/**
 * One table of the dictionary, or a stretch of it. It holds each entry once, already encoded, and
 * in flat arrays: a map would take several times the entries' own size.
 */
final class Entries {
  private final int field;
  private final int firstIndex;
  private byte[] bytes = new byte[256];

  /** Entry i lies from starts[i] to starts[i + 1]. */
  private int[] starts = new int[17];

  /** Open addressing, at most half full; holds an entry's number plus one. */
  private int[] slots = new int[32];

  private int count;

  private Entries(int field, int firstIndex) {
    this.field = field;
    this.firstIndex = firstIndex;
  }

  /** A table whose index 0 holds {@code zero}. */
  static Entries startingWith(int field, Message zero) {
    Entries table = new Entries(field, 0);
    table.add(new Message().message(field, zero).toBytes());
    return table;
  }

  /** The stretch that follows this one. It does not know this one's entries. */
  Entries next() {
    return new Entries(field, firstIndex + count);
  }

  int intern(Message entry) {
    return entry.size() == 0 ? 0 : add(new Message().message(field, entry).toBytes());
  }

  int intern(String entry) {
    return entry.isEmpty() ? 0 : add(new Message().bytes(field, entry.getBytes(UTF_8)).toBytes());
  }

  int size() {
    return starts[count];
  }

  void writeTo(OutputStream out) throws IOException {
    out.write(bytes, 0, size());
  }

  private int add(byte[] encoded) {
    if (2 * count == slots.length) {
      grow();
    }
    int slot = slot(encoded, 0, encoded.length);
    if (slots[slot] == 0) {
      int end = size() + encoded.length;
      if (end > bytes.length) {
        bytes = Arrays.copyOf(bytes, end + end / 2);
      }
      System.arraycopy(encoded, 0, bytes, size(), encoded.length);
      starts[++count] = end;
      slots[slot] = count;
    }
    return firstIndex + slots[slot] - 1;
  }

  private int slot(byte[] entry, int from, int to) {
    int hash = 0;
    for (int at = from; at < to; at++) {
      hash = (hash + entry[at]) * 0x9E3779B1;
    }
    int mask = slots.length - 1;
    int slot = hash >>> Integer.numberOfLeadingZeros(mask);
    while (slots[slot] != 0
        && !Arrays.equals(bytes, starts[slots[slot] - 1], starts[slots[slot]], entry, from, to)) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private void grow() {
    starts = Arrays.copyOf(starts, slots.length + 1);
    slots = new int[2 * slots.length];
    for (int entry = 0; entry < count; entry++) {
      slots[slot(bytes, starts[entry], starts[entry + 1])] = entry + 1;
    }
  }
}
