package io.stackweave.internal.symbols.elf;

/** The link-time addresses around one for which a lookup would have given the same answer. */
public final class AddressRange {
  private final long address;
  private long start = Long.MIN_VALUE;
  private long end = Long.MAX_VALUE;

  public AddressRange(long address) {
    this.address = address;
  }

  public long address() {
    return address;
  }

  public boolean contains(long other) {
    return other >= start && other < end;
  }

  /** Notes that the answer may change between the address before a boundary and the boundary. */
  void cutAt(long boundary) {
    if (boundary <= address) {
      start = Math.max(start, boundary);
    } else {
      end = Math.min(end, boundary);
    }
  }
}
