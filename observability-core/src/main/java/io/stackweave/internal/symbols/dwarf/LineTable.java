package io.stackweave.internal.symbols.dwarf;

import io.stackweave.internal.symbols.bytes.Cursor;
import io.stackweave.internal.symbols.bytes.Longs;
import io.stackweave.internal.symbols.bytes.Scratch;
import java.util.function.LongFunction;

/** One unit's files, and the position in them of each address. */
final class LineTable {
  static final long UNKNOWN = position(-1, 0);

  private static final int EXTENDED = 0;
  private static final int COPY = 1;
  private static final int ADVANCE_PC = 2;
  private static final int ADVANCE_LINE = 3;
  private static final int SET_FILE = 4;
  private static final int CONST_ADD_PC = 8;
  private static final int FIXED_ADVANCE_PC = 9;
  private static final int END_SEQUENCE = 1;
  private static final int SET_ADDRESS = 2;

  /** Pairs of name and unused index. The first is the compilation's directory. */
  private final Longs directories;

  /** Pairs of name and directory index, numbered as the program numbers them. */
  private final Longs files;

  private final Longs addresses;
  private final Longs positions;

  /** For each run of rising addresses: the index after its last row, and its end address. */
  private final Longs sequences;

  LineTable(Unit unit, Scratch scratch) {
    directories = scratch.take();
    files = scratch.take();
    addresses = scratch.take();
    positions = scratch.take();
    sequences = scratch.take();
    if (unit.root.has(Attribute.STMT_LIST)) {
      Cursor in = unit.sections.line().at(unit.root.value(Attribute.STMT_LIST));
      LineHeader header = new LineHeader(unit, in, directories, files);
      Rows rows = new Rows();
      in.seek(header.programStart);
      while (in.position() < header.programEnd) {
        runSequence(header, in, rows);
      }
    }
  }

  private LineTable(LineTable original) {
    directories = original.directories.copy();
    files = original.files.copy();
    addresses = original.addresses.copy();
    positions = original.positions.copy();
    sequences = original.sequences.copy();
  }

  /** One that outlasts the scratch lists. */
  LineTable copy() {
    return new LineTable(this);
  }

  /** Packs a file's index and a line. */
  static long position(long file, long line) {
    return file << 32 | (line & 0x7fffffff);
  }

  static int line(long position) {
    return (int) position;
  }

  long positionAt(long address) {
    int first = 0;
    for (int i = 0; i < sequences.size(); i += 2) {
      int end = (int) sequences.get(i);
      if (address >= addresses.get(first) && address < sequences.get(i + 1)) {
        int found = addresses.search(first, end, address);
        return positions.get(found >= 0 ? found : Math.max(first, -found - 2));
      }
      first = end;
    }
    return UNKNOWN;
  }

  /** The path of a position's file, or empty. */
  String file(long position, LongFunction<String> strings) {
    long index = position >>> 32;
    if (index >= files.size() / 2) {
      return "";
    }
    String path = strings.apply(files.get(2 * (int) index));
    long directory = files.get(2 * (int) index + 1);
    if (directory > 0 && directory < directories.size() / 2) {
      path = under(strings.apply(directories.get(2 * (int) directory)), path);
    }
    if (directories.size() > 0) {
      path = under(strings.apply(directories.get(0)), path);
    }
    return withoutIdleSteps(path);
  }

  private static String withoutIdleSteps(String path) {
    String rest = "/" + path;
    while (rest.contains("/./")) {
      rest = rest.replace("/./", "/");
    }
    return rest.substring(1);
  }

  long heapBytes() {
    return 8L * (directories.size() + files.size() + 2L * addresses.size() + sequences.size());
  }

  private static String under(String directory, String path) {
    if (path.isEmpty() || path.startsWith("/") || directory.isEmpty()) {
      return path;
    }
    return directory.endsWith("/") ? directory + path : directory + "/" + path;
  }

  private static void runSequence(LineHeader header, Cursor in, Rows rows) {
    int firstSpecial = header.operandCounts.length;
    long step = header.instructionLength;
    long address = 0;
    long file = 1;
    long line = 1;
    boolean discarded = false;
    while (in.position() < header.programEnd) {
      int opcode = in.u8();
      if (opcode >= firstSpecial) {
        address += step * ((opcode - firstSpecial) / header.lineRange);
        line += header.lineBase + (opcode - firstSpecial) % header.lineRange;
        rows.add(address, position(file, line));
        continue;
      }
      switch (opcode) {
        case COPY -> rows.add(address, position(file, line));
        case ADVANCE_PC -> address += step * in.uleb();
        case ADVANCE_LINE -> line += in.sleb();
        case SET_FILE -> file = in.uleb();
        case CONST_ADD_PC -> address += step * ((255 - firstSpecial) / header.lineRange);
        case FIXED_ADVANCE_PC -> address += in.u16();
        case EXTENDED -> {
          long length = in.uleb();
          int extended = length == 0 ? 0 : in.u8();
          if (extended == END_SEQUENCE) {
            rows.endSequence(address, discarded);
            return;
          } else if (extended == SET_ADDRESS) {
            address = in.u64();
            discarded |= RangeReader.isDiscarded(address);
          } else if (length != 0) {
            in.skip(length - 1);
          }
        }
        default -> {
          for (int i = 0; i < header.operandCounts[opcode]; i++) {
            in.uleb();
          }
        }
      }
    }
  }

  /** Keeps the last row of each address, and only where the position changes. */
  private final class Rows {
    private int first;

    void add(long address, long position) {
      if (addresses.size() > first && addresses.get(addresses.size() - 1) == address) {
        truncate(addresses.size() - 1);
      }
      if (addresses.size() == first || positions.get(positions.size() - 1) != position) {
        addresses.add(address);
        positions.add(position);
      }
    }

    void endSequence(long end, boolean discarded) {
      if (discarded) {
        truncate(first);
      } else if (addresses.size() > first) {
        first = addresses.size();
        sequences.add(first).add(end);
      }
    }

    private void truncate(int size) {
      addresses.truncate(size);
      positions.truncate(size);
    }
  }
}
