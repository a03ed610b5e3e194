package io.stackweave.internal.hotspot.code;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.SourceCodeLocation;

/** A Java method, copied out of the VM so that it outlives its class. */
public final class JavaMethod {
  private final Region region;

  final Methods.Sighting holder;
  private final boolean isNative;
  private final long codeStart;
  private final int codeSize;

  /** Pairs of a bytecode index and a line, in the class file's order. */
  private final char[] lines;

  /** It was on a stack under this stamp of classes. */
  long stamp;

  JavaMethod(
      Methods.Sighting holder,
      String name,
      String descriptor,
      boolean isNative,
      long codeStart,
      int codeSize,
      char[] lines) {
    region =
        new Region(
            holder.type.stableName() + "." + name,
            holder.type.name() + "." + name + descriptor,
            null,
            holder.origin);
    this.holder = holder;
    this.isNative = isNative;
    this.codeStart = codeStart;
    this.codeSize = codeSize;
    this.lines = lines;
  }

  public String name() {
    return region.name();
  }

  public boolean isNative() {
    return isNative;
  }

  /** The bytecode pointer for an index; any other value stays as it is. */
  long pointerTo(long index) {
    return index >= 0 && index < codeSize ? codeStart + index : index;
  }

  /** The index of a bytecode pointer, or -1 if it is not in this method. */
  public int bci(long bytecodePointer) {
    return bytecodePointer >= codeStart && bytecodePointer < codeStart + codeSize
        ? (int) (bytecodePointer - codeStart)
        : -1;
  }

  public Frame frame(FrameKind kind, int bci, boolean inlined, int tier) {
    int line = isNative ? SourceCodeLocation.NATIVE_METHOD : line(bci);
    return new Frame(
        region,
        new SourceCodeLocation(holder.type.file(), line),
        kind,
        inlined,
        isNative || bci < 0 ? -1 : bci,
        tier,
        0);
  }

  int bytes() {
    return 200 + 2 * region.canonicalName().length() + 2 * lines.length;
  }

  private int line(int bci) {
    int bestBci = 0;
    int bestLine = 0;
    for (int i = 0; i < lines.length && bci >= 0; i += 2) {
      if (lines[i] == bci) {
        return lines[i + 1];
      }
      if (lines[i] < bci && lines[i] >= bestBci) {
        bestBci = lines[i];
        bestLine = lines[i + 1];
      }
    }
    return bestLine;
  }
}
