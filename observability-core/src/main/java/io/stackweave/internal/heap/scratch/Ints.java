package io.stackweave.internal.heap.scratch;

/** An endless array of zeros in a mapped file. */
public record Ints(MappedFile file) {
  public int get(long index) {
    return file.getInt(index << 2);
  }

  public void set(long index, int value) {
    file.putInt(index << 2, value);
  }
}
