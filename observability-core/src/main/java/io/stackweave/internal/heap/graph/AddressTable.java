package io.stackweave.internal.heap.graph;

import org.jspecify.annotations.Nullable;

/** A map from addresses to what a source knows of a class. It is asked once for every object. */
public final class AddressTable<T> {
  private long[] keys = new long[1024];
  private @Nullable Object[] values = new Object[1024];
  private int size;

  public int size() {
    return size;
  }

  @SuppressWarnings("unchecked")
  public @Nullable T get(long key) {
    return (T) values[slot(key)];
  }

  public void put(long key, T value) {
    if (2 * size >= keys.length) {
      long[] oldKeys = keys;
      @Nullable Object[] oldValues = values;
      keys = new long[2 * oldKeys.length];
      values = new Object[keys.length];
      for (int at = 0; at < oldKeys.length; at++) {
        if (oldValues[at] != null) {
          store(oldKeys[at], oldValues[at]);
        }
      }
    }
    size += get(key) == null ? 1 : 0;
    store(key, value);
  }

  private void store(long key, @Nullable Object value) {
    int slot = slot(key);
    keys[slot] = key;
    values[slot] = value;
  }

  private int slot(long key) {
    int mask = keys.length - 1;
    int slot = (int) ((key * 0x9E3779B97F4A7C15L) >>> Long.numberOfLeadingZeros(mask));
    while (values[slot] != null && keys[slot] != key) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }
}
