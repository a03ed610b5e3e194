package io.stackweave.internal.symbols.dwarf;

import io.stackweave.internal.symbols.bytes.Allowance;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Cursor;
import java.util.Arrays;

/** The shapes of a unit's entries, read only as far as they are asked for. */
final class Abbreviations {
  private static final int MOST_ATTRIBUTES = 128;

  static final class Shape {
    final int tag;
    final boolean hasChildren;

    /** Attribute, form and implicit value, in turn. */
    final long[] attributes;

    /** The size of all values, or negative if it varies. */
    final int fixedSize;

    Shape(int tag, boolean hasChildren, long[] attributes, int fixedSize) {
      this.fixedSize = fixedSize;
      this.tag = tag;
      this.hasChildren = hasChildren;
      this.attributes = attributes;
    }
  }

  private final Cursor in;
  private final int offsetSize;
  private final Allowance heap;
  private final long[] scratch = new long[3 * MOST_ATTRIBUTES];
  private Shape[] byCode = new Shape[0];

  Abbreviations(Cursor in, int offsetSize, Allowance heap) {
    this.offsetSize = offsetSize;
    this.in = in;
    this.heap = heap;
  }

  Shape get(long code) {
    while (code <= 0 || code >= byCode.length || byCode[(int) code] == null) {
      readNext();
    }
    return byCode[(int) code];
  }

  private void readNext() {
    long code = in.uleb();
    if (code <= 0 || code > 1 << 20) {
      throw new BadFileException("damaged: a DWARF entry has no abbreviation");
    }
    int tag = (int) in.uleb();
    boolean hasChildren = in.u8() != 0;
    int size = 0;
    int fixedSize = 0;
    for (long name = in.uleb(), form = in.uleb(); name != 0; name = in.uleb(), form = in.uleb()) {
      if (size == scratch.length) {
        throw new BadFileException("damaged: a DWARF abbreviation does not end");
      }
      int width = Form.fixedSize((int) form, offsetSize);
      fixedSize = width < 0 || fixedSize < 0 ? -1 : fixedSize + width;
      scratch[size++] = name;
      scratch[size++] = form;
      scratch[size++] = form == Form.IMPLICIT_CONST ? in.sleb() : 0;
    }
    if (code >= byCode.length) {
      heap.spend(4 * (2 * code - byCode.length));
      byCode = Arrays.copyOf(byCode, 2 * (int) code);
    }
    heap.spend(40 + 8L * size);
    byCode[(int) code] = new Shape(tag, hasChildren, Arrays.copyOf(scratch, size), fixedSize);
  }
}
