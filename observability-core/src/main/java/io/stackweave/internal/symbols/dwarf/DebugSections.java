package io.stackweave.internal.symbols.dwarf;

import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.bytes.InflatedBytes;
import java.util.List;
import java.util.function.Function;

/** The sections of one file that lookups need. Those it lacks are empty. */
public record DebugSections(
    Bytes info,
    Bytes abbrev,
    Bytes aranges,
    Bytes line,
    Bytes str,
    Bytes lineStr,
    Bytes strOffsets,
    Bytes addr,
    Bytes ranges,
    Bytes rnglists) {
  public static final DebugSections NONE = of(name -> Bytes.EMPTY);

  /** Asks for each section by what follows {@code .debug_} in its name. */
  public static DebugSections of(Function<String, Bytes> section) {
    return new DebugSections(
        section.apply("info"),
        section.apply("abbrev"),
        section.apply("aranges"),
        section.apply("line"),
        section.apply("str"),
        section.apply("line_str"),
        section.apply("str_offsets"),
        section.apply("addr"),
        section.apply("ranges"),
        section.apply("rnglists"));
  }

  /** Their bytes when uncompressed. Nothing is read. */
  public long size() {
    long size = 0;
    for (Bytes section : all()) {
      size += section.size();
    }
    return size;
  }

  /** Says that a checksum of their whole file is right. */
  public void vouchFor() {
    for (Bytes section : all()) {
      if (section instanceof InflatedBytes compressed) {
        compressed.vouchFor();
      }
    }
  }

  /** Makes each compressed section take its first pass now, so that no later read is slow. */
  void prepare() {
    all().stream().filter(section -> section.size() > 0).forEach(section -> section.at(0).u8());
  }

  private List<Bytes> all() {
    return List.of(info, abbrev, aranges, line, str, lineStr, strOffsets, addr, ranges, rnglists);
  }
}
