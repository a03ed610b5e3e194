package io.stackweave.internal.symbols.dwarf;

/** The debugging information entry that was read last. One object serves a whole unit. */
@SuppressWarnings("EnumOrdinal") // An EnumMap would box millions of values.
final class Entry {
  /** The tag of the empty entry that ends a list of children. */
  static final int END = 0;

  static final int INLINED_SUBROUTINE = 0x1d;
  static final int SUBPROGRAM = 0x2e;

  private static final int ATTRIBUTES = Attribute.values().length;

  private final int[] forms = new int[ATTRIBUTES];
  private final long[] values = new long[ATTRIBUTES];

  /** A bit for each attribute that it has. */
  private int present;

  long offset;
  int tag;
  boolean hasChildren;

  void reset(long newOffset, int newTag, boolean children) {
    offset = newOffset;
    tag = newTag;
    hasChildren = children;
    present = 0;
  }

  void set(Attribute attribute, int form, long value) {
    present |= 1 << attribute.ordinal();
    forms[attribute.ordinal()] = form;
    values[attribute.ordinal()] = value;
  }

  boolean has(Attribute attribute) {
    return (present >> attribute.ordinal() & 1) != 0;
  }

  int form(Attribute attribute) {
    return has(attribute) ? forms[attribute.ordinal()] : 0;
  }

  /** The value as it is stored, or 0. */
  long value(Attribute attribute) {
    return has(attribute) ? values[attribute.ordinal()] : 0;
  }
}
