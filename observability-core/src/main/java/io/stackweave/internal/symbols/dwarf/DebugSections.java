package io.stackweave.internal.symbols.dwarf;

import io.stackweave.internal.symbols.bytes.Bytes;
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
}
