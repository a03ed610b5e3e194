package io.stackweave.internal.definitions;

import java.util.Arrays;

/** A tree that holds each (parent, value) pair once, in flat arrays. A root's parent is -1. */
public final class ContextTree {
  /** Node i is the pair at index i: the parent in the high half, the value in the low. */
  private long[] nodes = new long[64];

  /** Open addressing, at most half full; holds a node's id plus one. */
  private int[] index = new int[128];

  private int size;

  public int size() {
    return size;
  }

  public int parent(int node) {
    return (int) (nodes[node] >> 32);
  }

  public int value(int node) {
    return (int) nodes[node];
  }

  public long bytes() {
    return 8L * nodes.length + 4L * index.length;
  }

  /** Returns the child, or -1 if there is none. */
  public int find(int parent, int value) {
    return index[slot(pair(parent, value))] - 1;
  }

  /** Returns the child, adding it if it is new. */
  public int child(int parent, int value) {
    long pair = pair(parent, value);
    int slot = slot(pair);
    if (index[slot] != 0) {
      return index[slot] - 1;
    }
    if (size == nodes.length) {
      grow();
      slot = slot(pair);
    }
    nodes[size] = pair;
    index[slot] = ++size;
    return size - 1;
  }

  int[] parents() {
    return halves(32);
  }

  int[] values() {
    return halves(0);
  }

  private int[] halves(int shift) {
    int[] halves = new int[size];
    for (int node = 0; node < size; node++) {
      halves[node] = (int) (nodes[node] >> shift);
    }
    return halves;
  }

  private static long pair(int parent, int value) {
    return (long) parent << 32 | Integer.toUnsignedLong(value);
  }

  private int slot(long pair) {
    int mask = index.length - 1;
    int slot = (int) ((pair * 0x9E3779B97F4A7C15L) >>> Long.numberOfLeadingZeros(mask));
    while (index[slot] != 0 && nodes[index[slot] - 1] != pair) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private void grow() {
    nodes = Arrays.copyOf(nodes, size * 2);
    index = new int[size * 4];
    for (int node = 0; node < size; node++) {
      index[slot(nodes[node])] = node + 1;
    }
  }
}
