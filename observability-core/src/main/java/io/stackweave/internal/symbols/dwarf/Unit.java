package io.stackweave.internal.symbols.dwarf;

import io.stackweave.internal.symbols.bytes.Allowance;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Cursor;

/** Reads the entries of one unit in {@code .debug_info}, and makes sense of their values. */
final class Unit {
  private static final int TYPE_UNIT = 2;
  private static final int SKELETON_UNIT = 4;
  private static final int SPLIT_UNIT = 5;
  private static final int SPLIT_TYPE_UNIT = 6;

  final DebugSections sections;
  final long start;
  final int version;
  final int offsetSize;
  final Entry root = new Entry();

  private final boolean inSupplement;
  private final long end;
  private final Abbreviations abbreviations;
  private final Cursor in;
  private final Cursor stringOffsets;
  private final Cursor addresses;

  /** Reads the header and the root entry. */
  Unit(DebugSections sections, boolean inSupplement, long start, Allowance heap) {
    this.sections = sections;
    this.inSupplement = inSupplement;
    this.start = start;
    stringOffsets = sections.strOffsets().at(0);
    addresses = sections.addr().at(0);
    in = sections.info().at(start);
    Extent extent = Extent.read(in);
    offsetSize = extent.offsetSize();
    end = extent.end();
    version = in.u16();
    if (version < 2 || version > 5) {
      throw new BadFileException("damaged or too new: DWARF version " + version);
    }
    int type = version == 5 ? in.u8() : 0;
    in.skip(version == 5 ? 1 : 0);
    abbreviations =
        new Abbreviations(sections.abbrev().at(in.unsigned(offsetSize)), offsetSize, heap);
    in.skip(
        switch (type) {
          case TYPE_UNIT, SPLIT_TYPE_UNIT -> 8 + offsetSize;
          case SKELETON_UNIT, SPLIT_UNIT -> 8;
          default -> version == 5 ? 0 : 1;
        });
    read(root);
  }

  boolean hasMore() {
    return in.position() < end;
  }

  boolean contains(long pointer) {
    long offset = Place.offset(pointer);
    return pointer == entryPointer(offset) && offset >= start && offset < end;
  }

  void seek(long offset) {
    in.seek(offset);
  }

  /** Only the root, functions and inlined calls are sure to get their attributes. */
  void read(Entry entry) {
    long offset = in.position();
    long code = in.uleb();
    if (code == 0) {
      entry.reset(offset, Entry.END, false);
      return;
    }
    Abbreviations.Shape shape = abbreviations.get(code);
    entry.reset(offset, shape.tag, shape.hasChildren);
    boolean wanted =
        entry == root || shape.tag == Entry.SUBPROGRAM || shape.tag == Entry.INLINED_SUBROUTINE;
    if (!wanted && shape.fixedSize >= 0) {
      in.skip(shape.fixedSize);
      return;
    }
    long[] attributes = shape.attributes;
    for (int i = 0; i < attributes.length; i += 3) {
      int form = (int) (attributes[i + 1] == Form.INDIRECT ? in.uleb() : attributes[i + 1]);
      long value =
          form == Form.IMPLICIT_CONST
              ? attributes[i + 2]
              : Form.read(in, form, version == 2 && form == Form.REF_ADDR ? 8 : offsetSize);
      Attribute attribute = Attribute.of((int) attributes[i]);
      if (attribute != null) {
        entry.set(attribute, form, value);
      }
    }
  }

  long address(Entry entry, Attribute attribute) {
    long value = entry.value(attribute);
    return Form.isAddressIndex(entry.form(attribute)) ? indexedAddress(value) : value;
  }

  long indexedAddress(long index) {
    return addresses.seek(root.value(Attribute.ADDR_BASE) + 8 * index).u64();
  }

  /** The {@link Place} of the string or entry that an attribute refers to. */
  long pointer(Entry entry, Attribute attribute) {
    return pointer(entry.form(attribute), entry.value(attribute));
  }

  long pointer(int form, long value) {
    return switch (form) {
      case Form.STRING ->
          (inSupplement ? Place.SUPPLEMENT_STRING_IN_INFO : Place.STRING_IN_INFO).at(value);
      case Form.STRP -> (inSupplement ? Place.SUPPLEMENT_STR : Place.STR).at(value);
      case Form.LINE_STRP -> inSupplement ? Place.NONE : Place.LINE_STR.at(value);
      case Form.STRP_SUP, Form.GNU_STRP_ALT -> Place.SUPPLEMENT_STR.at(value);
      case Form.STRX, Form.STRX1, Form.STRX2, Form.STRX3, Form.STRX4 -> {
        stringOffsets.seek(root.value(Attribute.STR_OFFSETS_BASE) + offsetSize * value);
        yield pointer(Form.STRP, stringOffsets.unsigned(offsetSize));
      }
      case Form.REF1, Form.REF2, Form.REF4, Form.REF8, Form.REF_UDATA ->
          entryPointer(start + value);
      case Form.REF_ADDR -> entryPointer(value);
      case Form.REF_SUP4, Form.REF_SUP8, Form.GNU_REF_ALT -> Place.SUPPLEMENT_ENTRY.at(value);
      default -> Place.NONE;
    };
  }

  private long entryPointer(long offset) {
    return (inSupplement ? Place.SUPPLEMENT_ENTRY : Place.ENTRY).at(offset);
  }
}
