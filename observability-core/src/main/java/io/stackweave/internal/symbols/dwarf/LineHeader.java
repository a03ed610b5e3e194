package io.stackweave.internal.symbols.dwarf;

import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Cursor;
import io.stackweave.internal.symbols.bytes.Longs;

/** The header of a line number program: DWARF 5, section 6.2.4, and its older form. */
final class LineHeader {
  private static final int PATH = 1;
  private static final int DIRECTORY_INDEX = 2;

  final long programStart;
  final long programEnd;
  final int instructionLength;
  final int lineBase;
  final int lineRange;

  /** By standard opcode; special opcodes start at its length. */
  final int[] operandCounts;

  /** Adds the directories and files to the lists, as {@link LineTable} keeps them. */
  LineHeader(Unit unit, Cursor in, Longs directories, Longs files) {
    Extent extent = Extent.read(in);
    programEnd = extent.end();
    int version = in.u16();
    in.skip(version >= 5 ? 2 : 0);
    long length = in.unsigned(extent.offsetSize());
    programStart = in.position() + length;
    instructionLength = in.u8();
    in.skip(version >= 4 ? 2 : 1);
    lineBase = (byte) in.u8();
    lineRange = in.u8();
    operandCounts = new int[in.u8()];
    if (version < 2 || version > 5 || lineRange == 0 || operandCounts.length == 0) {
      throw new BadFileException("damaged: a DWARF line table has a bad header");
    }
    for (int opcode = 1; opcode < operandCounts.length; opcode++) {
      operandCounts[opcode] = in.u8();
    }
    if (version == 5) {
      readDescribedList(unit, in, extent.offsetSize(), directories);
      readDescribedList(unit, in, extent.offsetSize(), files);
      return;
    }
    directories.add(unit.pointer(unit.root, Attribute.COMP_DIR)).add(0);
    for (long name = readName(in); name != Place.NONE; name = readName(in)) {
      directories.add(name).add(0);
    }
    files.add(Place.NONE).add(0);
    for (long name = readName(in); name != Place.NONE; name = readName(in)) {
      files.add(name).add(in.uleb());
      in.uleb();
      in.uleb();
    }
  }

  private static long readName(Cursor in) {
    long start = in.position();
    in.skipString();
    return in.position() == start + 1 ? Place.NONE : Place.STRING_IN_LINE.at(start);
  }

  private static void readDescribedList(Unit unit, Cursor in, int offsetSize, Longs into) {
    int[] fields = new int[2 * in.u8()];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = (int) in.uleb();
    }
    for (long left = in.uleb(); left > 0; left--) {
      long name = Place.NONE;
      long directory = 0;
      for (int i = 0; i < fields.length; i += 2) {
        int form = fields[i + 1];
        long value = Form.read(in, form, offsetSize);
        if (fields[i] == PATH) {
          name = form == Form.STRING ? Place.STRING_IN_LINE.at(value) : unit.pointer(form, value);
        } else if (fields[i] == DIRECTORY_INDEX) {
          directory = value;
        }
      }
      into.add(name).add(directory);
    }
  }
}
