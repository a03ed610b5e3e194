package io.stackweave.internal.walker;

import org.jspecify.annotations.Nullable;

/**
 * A flat map from a nonzero address, in front of the Caffeine caches. It starts over when it is
 * full.
 */
final class AddressTable<T> {
  private static final int FIRST_CAPACITY = 1024;

  private final int limit;
  private long[] keys = new long[FIRST_CAPACITY];
  private @Nullable Object[] values = new Object[FIRST_CAPACITY];
  private int size;

  AddressTable(int limit) {
    this.limit = limit;
  }

  @SuppressWarnings("unchecked") // Only put stores values.
  @Nullable T get(long key) {
    return (T) values[slot(key)];
  }

  void put(long key, T value) {
    if (size >= limit) {
      clear();
    } else if (2 * size >= keys.length) {
      grow();
    }
    int slot = slot(key);
    size += keys[slot] == 0 ? 1 : 0;
    keys[slot] = key;
    values[slot] = value;
  }

  void clear() {
    keys = new long[FIRST_CAPACITY];
    values = new Object[FIRST_CAPACITY];
    size = 0;
  }

  private int slot(long key) {
    int mask = keys.length - 1;
    int slot = (int) ((key * 0x9E3779B97F4A7C15L) >>> 40) & mask;
    while (keys[slot] != key && keys[slot] != 0) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private void grow() {
    long[] oldKeys = keys;
    @Nullable Object[] oldValues = values;
    keys = new long[2 * oldKeys.length];
    values = new Object[keys.length];
    for (int i = 0; i < oldKeys.length; i++) {
      if (oldKeys[i] != 0) {
        int slot = slot(oldKeys[i]);
        keys[slot] = oldKeys[i];
        values[slot] = oldValues[i];
      }
    }
  }
}
