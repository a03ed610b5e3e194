package io.stackweave.internal.output.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/**
 * A repeated field that holds each value once, so that other messages can refer to it by number.
 */
public final class Table {
  private final Map<ByteBuffer, Integer> numbers = new HashMap<>();
  private final Message entries = new Message();
  private final int field;
  private final boolean withIds;

  private Table(int field, boolean withIds) {
    this.field = field;
    this.withIds = withIds;
  }

  /** A table whose entries are known by their index. Index 0 holds {@code zero}. */
  public static Table indexed(int field, Message zero) {
    Table table = new Table(field, false);
    table.intern(zero);
    return table;
  }

  /** A table whose entries carry an id, from 1 on, in their field 1. */
  public static Table withIds(int field) {
    return new Table(field, true);
  }

  public int intern(Message entry) {
    return intern(entry.toBytes());
  }

  public int intern(String entry) {
    return intern(entry.getBytes(UTF_8));
  }

  private int intern(byte[] entry) {
    int next = numbers.size() + (withIds ? 1 : 0);
    Integer known = numbers.putIfAbsent(ByteBuffer.wrap(entry), next);
    if (known != null) {
      return known;
    }
    if (withIds) {
      entries.message(field, new Message().number(1, next).merge(entry));
    } else {
      entries.bytes(field, entry);
    }
    return next;
  }

  /** The entries so far, as fields of the message that holds the table. */
  public Message entries() {
    return entries;
  }
}
