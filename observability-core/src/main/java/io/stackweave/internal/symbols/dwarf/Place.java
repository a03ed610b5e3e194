package io.stackweave.internal.symbols.dwarf;

/**
 * Where a string or an entry is. A place and an offset pack into one {@code long}, so tables hold
 * pointers, and only the few names that reach a stack are ever read.
 */
enum Place {
  NOWHERE,
  STR,
  LINE_STR,
  STRING_IN_INFO,
  STRING_IN_LINE,
  ENTRY,
  SUPPLEMENT_STR,
  SUPPLEMENT_STRING_IN_INFO,
  SUPPLEMENT_ENTRY;

  static final long NONE = 0;

  private static final Place[] ALL = values();
  private static final int OFFSET_BITS = 56;

  static Place of(long pointer) {
    return ALL[(int) (pointer >>> OFFSET_BITS)];
  }

  static long offset(long pointer) {
    return pointer & ((1L << OFFSET_BITS) - 1);
  }

  static boolean isEntry(long pointer) {
    return of(pointer) == ENTRY || of(pointer) == SUPPLEMENT_ENTRY;
  }

  @SuppressWarnings("EnumOrdinal") // Pointers never leave the process.
  long at(long offset) {
    return (long) ordinal() << OFFSET_BITS | offset(offset);
  }
}
