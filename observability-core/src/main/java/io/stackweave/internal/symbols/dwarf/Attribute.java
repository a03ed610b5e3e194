package io.stackweave.internal.symbols.dwarf;

import org.jspecify.annotations.Nullable;

/** The attributes that lookups use. */
enum Attribute {
  NAME,
  LINKAGE_NAME,
  /** The abstract origin or the specification: another entry for the same function. */
  ORIGIN,
  LOW_PC,
  HIGH_PC,
  RANGES,
  CALL_FILE,
  CALL_LINE,
  STMT_LIST,
  COMP_DIR,
  STR_OFFSETS_BASE,
  ADDR_BASE,
  RNGLISTS_BASE;

  static @Nullable Attribute of(int code) {
    return switch (code) {
      case 0x03 -> NAME;
      case 0x10 -> STMT_LIST;
      case 0x11 -> LOW_PC;
      case 0x12 -> HIGH_PC;
      case 0x1b -> COMP_DIR;
      case 0x31, 0x47 -> ORIGIN;
      case 0x55 -> RANGES;
      case 0x58 -> CALL_FILE;
      case 0x59 -> CALL_LINE;
      case 0x6e, 0x2007 -> LINKAGE_NAME;
      case 0x72 -> STR_OFFSETS_BASE;
      case 0x73, 0x2133 -> ADDR_BASE;
      case 0x74 -> RNGLISTS_BASE;
      default -> null;
    };
  }
}
