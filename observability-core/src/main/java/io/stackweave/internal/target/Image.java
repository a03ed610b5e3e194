package io.stackweave.internal.target;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/**
 * What the program headers of a mapped module say.
 *
 * @param unwindHeader the address of {@code .eh_frame_hdr}, or 0
 * @param dynamic the address of the dynamic section, or 0
 */
public record Image(long bias, long unwindHeader, long dynamic, String buildId) {
  private static final int ELF_MAGIC = 0x464c457f;
  private static final int PT_LOAD = 1;
  private static final int PT_DYNAMIC = 2;
  private static final int PT_NOTE = 4;
  private static final int PT_GNU_EH_FRAME = 0x6474e550;
  private static final int NT_GNU_BUILD_ID = 3;
  private static final int GNU = 0x00554e47;
  private static final int HEADER_SIZE = 56;
  private static final int PF_X = 1;
  private static final int PAGE = 4096;

  /** A segment in memory, in whole pages. From {@code fileEnd} on, it is not from the file. */
  public record Load(long start, long fileEnd, long end, long fileOffset, boolean isCode) {}

  /** Throws {@link Unreadable} if there is no ELF header at that address. */
  public static Image read(Memory memory, long header) {
    long first = firstHeader(memory, header);
    long end = first + tableBytes(memory, header);
    long firstLoad = first;
    while (memory.i32(firstLoad) != PT_LOAD) {
      firstLoad += HEADER_SIZE;
      Unreadable.within(end - firstLoad, 1, Integer.MAX_VALUE);
    }
    long bias = header - (memory.word(firstLoad + 16) - memory.word(firstLoad + 8));
    long unwindHeader = 0;
    long dynamic = 0;
    String buildId = "";
    for (long at = first; at < end; at += HEADER_SIZE) {
      long address = bias + memory.word(at + 16);
      switch (memory.i32(at)) {
        case PT_GNU_EH_FRAME -> unwindHeader = address;
        case PT_DYNAMIC -> dynamic = address;
        case PT_NOTE ->
            buildId = buildId.isEmpty() ? buildId(memory, address, memory.word(at + 32)) : buildId;
        default -> {}
      }
    }
    return new Image(bias, unwindHeader, dynamic, buildId);
  }

  /** The parts that the loader mapped, in order of address. There is at least one. */
  public static List<Load> loads(Memory memory, long header) {
    long bias = read(memory, header).bias();
    long first = firstHeader(memory, header);
    List<Load> loads = new ArrayList<>();
    for (long at = first; at < first + tableBytes(memory, header); at += HEADER_SIZE) {
      if (memory.i32(at) == PT_LOAD) {
        long start = bias + memory.word(at + 16);
        long fileEnd = (start + memory.word(at + 32) + PAGE - 1) & -PAGE;
        long end = start + memory.word(at + 40) + PAGE - 1;
        boolean isCode = (memory.i32(at + 4) & PF_X) != 0;
        loads.add(
            new Load(start & -PAGE, fileEnd, end & -PAGE, memory.word(at + 8) & -PAGE, isCode));
      }
    }
    return loads;
  }

  private static long firstHeader(Memory memory, long header) {
    Unreadable.within(memory.i32(header), ELF_MAGIC, ELF_MAGIC);
    return header + memory.word(header + 32);
  }

  private static long tableBytes(Memory memory, long header) {
    return (long) HEADER_SIZE * Unreadable.within(memory.u16(header + 56), 1, 256);
  }

  private static String buildId(Memory memory, long notes, long size) {
    for (long at = notes; at + 16 <= notes + Math.min(size, 4096); ) {
      long name = memory.unsigned(at, 4);
      long value = memory.unsigned(at + 4, 4);
      if (memory.i32(at + 8) == NT_GNU_BUILD_ID && memory.i32(at + 12) == GNU && value <= 64) {
        return HexFormat.of().formatHex(memory.bytes(at + 16, (int) value));
      }
      at += 12 + ((name + 3) & -4) + ((value + 3) & -4);
    }
    return "";
  }
}
