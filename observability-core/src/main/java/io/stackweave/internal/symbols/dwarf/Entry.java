package io.stackweave.internal.symbols.dwarf;

import java.util.Arrays;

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

  long offset;
  int tag;
  boolean hasChildren;

  void reset(long newOffset, int newTag, boolean children) {
    offset = newOffset;
    tag = newTag;
    hasChildren = children;
    Arrays.fill(forms, 0);
  }

  void set(Attribute attribute, int form, long value) {
    forms[attribute.ordinal()] = form;
    values[attribute.ordinal()] = value;
  }

  boolean has(Attribute attribute) {
    return form(attribute) != 0;
  }

  int form(Attribute attribute) {
    return forms[attribute.ordinal()];
  }

  /** The value as it is stored, or 0. */
  long value(Attribute attribute) {
    return has(attribute) ? values[attribute.ordinal()] : 0;
  }
}
