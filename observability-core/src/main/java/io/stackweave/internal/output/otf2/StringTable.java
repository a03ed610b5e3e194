package io.stackweave.internal.output.otf2;

import java.io.IOException;

/** The strings of an archive of ours, joined and unescaped. */
final class StringTable {
  private final Table<String> strings;
  private final StringBuilder pieces = new StringBuilder();
  private int firstPiece;

  StringTable(ChunkReader in) {
    strings = new Table<>(in, "string");
  }

  void add(int id, String piece) throws IOException {
    strings.add(id, "");
    if (piece.endsWith(StringCodec.CONTINUED)) {
      pieces.append(piece, 0, piece.length() - StringCodec.CONTINUED.length());
    } else {
      strings.all().set(firstPiece, StringCodec.decode(pieces.append(piece).toString()));
      pieces.setLength(0);
      firstPiece = id + 1;
    }
  }

  String get(long id) throws IOException {
    return strings.get(id);
  }

  /** The constant that a string names. A fault is reported in the file that is being read. */
  <E extends Enum<E>> E constant(long id, E[] constants, ChunkReader in) throws IOException {
    String name = id >= 0 && id < strings.all().size() ? strings.get(id) : "";
    for (E constant : constants) {
      if (constant.toString().equalsIgnoreCase(name)) {
        return constant;
      }
    }
    String what = constants[0].getDeclaringClass().getSimpleName();
    throw in.fault("string " + id + " names no " + what + " that this release knows");
  }
}
