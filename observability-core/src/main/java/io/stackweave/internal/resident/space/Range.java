package io.stackweave.internal.resident.space;

/** The addresses from a start up to, but without, an end. */
public record Range(long start, long end) {
  public long size() {
    return end - start;
  }

  public boolean contains(long address) {
    return address >= start && address < end;
  }
}
