package io.stackweave.internal.symbols.elf;

import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.bytes.Cursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A 64-bit little-endian ELF file. Only its headers are read until more is asked for. */
public final class ElfFile {
  private static final int SECTION_HEADER_SIZE = 64;
  private static final int MOST_SECTIONS = 4096;

  private final Bytes bytes;
  private final List<Section> sections = new ArrayList<>();

  public ElfFile(Bytes bytes) {
    this.bytes = bytes;
    Segment.readAll(bytes);
    Cursor in = bytes.at(40);
    long table = in.u64();
    int count = in.seek(60).u16();
    long namesIndex = in.u16();
    if (count > MOST_SECTIONS) {
      throw new BadFileException("damaged: it claims " + count + " sections");
    }
    if (count == 0) {
      return;
    }
    in.seek(table + namesIndex * SECTION_HEADER_SIZE + 24);
    Cursor names = bytes.slice(in.u64(), in.u64()).at(0);
    for (long i = 0; i < count; i++) {
      in.seek(table + i * SECTION_HEADER_SIZE);
      String name = names.seek(in.u32()).string();
      sections.add(new Section(name, in.u32(), in.u64(), in.u64(), in.u64(), in.u64(), in.u32()));
    }
  }

  /** Finds a section that has contents in this file. */
  public Optional<Section> section(String name) {
    return sections.stream()
        .filter(section -> section.name().equals(name) && section.type() != Section.NO_BITS)
        .findFirst();
  }

  public Bytes contents(Section section) {
    return bytes.slice(section.offset(), section.size());
  }

  Bytes stringsOf(Section symbols) {
    if (symbols.link() >= sections.size()) {
      throw new BadFileException("damaged: " + symbols.name() + " has no strings");
    }
    return contents(sections.get((int) symbols.link()));
  }
}
