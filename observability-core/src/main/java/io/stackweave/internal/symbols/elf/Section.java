package io.stackweave.internal.symbols.elf;

/**
 * A section header.
 *
 * @param link the index of a related section, such as a symbol table's strings
 */
public record Section(
    String name, long type, long flags, long address, long offset, long size, long link) {
  static final int NOTE = 7;
  static final int NO_BITS = 8;

  boolean isCompressed() {
    return (flags & 0x800) != 0;
  }
}
