package io.stackweave.internal.symbols.elf;

import io.stackweave.internal.symbols.bytes.Allowance;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.bytes.Cursor;
import io.stackweave.internal.symbols.bytes.InflatedBytes;
import io.stackweave.internal.symbols.bytes.PartCache;
import io.stackweave.internal.symbols.bytes.ZstdBytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.tukaani.xz.MemoryLimitException;
import org.tukaani.xz.XZInputStream;

/** A 64-bit little-endian ELF file. Only its headers are read until more is asked for. */
public final class ElfFile {
  private static final int SECTION_HEADER_SIZE = 64;
  private static final int MOST_SECTIONS = 4096;
  private static final int LONGEST_SECTION_NAME = 64;
  private static final int HASHED_BYTES = 4096;
  private static final int ZLIB = 1;
  private static final int ZSTD = 2;
  private static final long GNU = 0x554e47;
  private static final int BUILD_ID_NOTE = 3;

  private final Bytes bytes;
  private final List<Segment> segments;
  private final List<Section> sections = new ArrayList<>();

  public ElfFile(Bytes bytes) {
    this.bytes = bytes;
    this.segments = Segment.readAll(bytes);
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
      if (name.length() > LONGEST_SECTION_NAME) {
        name = name.substring(0, LONGEST_SECTION_NAME);
      }
      sections.add(new Section(name, in.u32(), in.u64(), in.u64(), in.u64(), in.u64(), in.u32()));
    }
  }

  /** Finds a section that has contents in this file. */
  public Optional<Section> section(String name) {
    for (Section section : sections) {
      if (section.name().equals(name) && section.type() != Section.NO_BITS) {
        return Optional.of(section);
      }
    }
    return Optional.empty();
  }

  public Bytes contents(Section section) {
    return bytes.slice(section.offset(), section.size());
  }

  /** What the parsed headers take. */
  public long heapBytes() {
    return 128L * sections.size() + 64L * segments.size();
  }

  public Bytes bytes() {
    return bytes;
  }

  public boolean hasDebugInfo() {
    return section(".debug_info").or(() -> section(".zdebug_info")).isPresent();
  }

  /** The uncompressed contents of {@code .debug_NAME}, which are empty if there is none. */
  public Bytes debugSection(String name, PartCache pages, Allowance heap, boolean inCommand) {
    Section section = section(".debug_" + name).orElse(null);
    if (section == null) {
      return section(".zdebug_" + name)
          .map(this::contents)
          .map(
              old ->
                  InflatedBytes.ofZlib(
                      old.from(12), Long.reverseBytes(old.at(4).u64()), pages, heap))
          .orElse(Bytes.EMPTY);
    }
    Bytes contents = contents(section);
    if (!section.isCompressed()) {
      return contents;
    }
    Cursor header = contents.at(0);
    long method = header.u32();
    long size = header.skip(4).u64();
    if (method == ZLIB) {
      return InflatedBytes.ofZlib(contents.from(24), size, pages, heap);
    } else if (method == ZSTD && inCommand) {
      return new ZstdBytes(contents.from(24), size, heap);
    }
    throw new BadFileException(
        section.name()
            + " is compressed with "
            + (method == ZSTD ? "zstd, which only the command line reads" : "an unknown method")
            + "; convert it with objcopy --compress-debug-sections=zlib");
  }

  /** The file that MiniDebugInfo packs into {@code .gnu_debugdata}. */
  public Optional<ElfFile> miniDebugInfo(Allowance heap) {
    return section(".gnu_debugdata").map(section -> new ElfFile(unpackXz(contents(section), heap)));
  }

  /** The GNU build id in hexadecimal, or empty. */
  public String buildId() {
    // A debug file's program headers are those of its original, so sections come first.
    for (Section section : sections) {
      String id = section.type() == Section.NOTE ? buildIdIn(contents(section)) : "";
      if (!id.isEmpty()) {
        return id;
      }
    }
    return segments.stream()
        .filter(segment -> sections.isEmpty() && segment.type() == Segment.NOTE)
        .map(segment -> buildIdIn(bytes.slice(segment.offset(), segment.size())))
        .filter(id -> !id.isEmpty())
        .findFirst()
        .orElse("");
  }

  /** What OpenTelemetry's hash of a file is taken of: its head, its tail and its length. */
  public byte[] headTailLength() {
    int length = (int) Math.min(bytes.size(), HASHED_BYTES);
    byte[] ends = new byte[2 * length + Long.BYTES];
    bytes.read(0, ends, 0, length);
    bytes.read(bytes.size() - length, ends, length, length);
    return ByteBuffer.wrap(ends).putLong(2 * length, bytes.size()).array();
  }

  private static String buildIdIn(Bytes notes) {
    Cursor in = notes.at(0);
    while (in.position() + 16 <= notes.size()) {
      long nameSize = in.u32();
      long size = in.u32();
      long type = in.u32();
      long value = in.position() + ((nameSize + 3) & ~3L);
      if (type == BUILD_ID_NOTE && nameSize == 4 && in.u32() == GNU) {
        return HexFormat.of().formatHex(notes.slice(value, size).toArray(256));
      }
      in.seek(Math.min(notes.size(), value + ((size + 3) & ~3L)));
    }
    return "";
  }

  private static Bytes unpackXz(Bytes packed, Allowance heap) {
    int limit = (int) Math.min(heap.left(), 1 << 30);
    // The decoder allocates the dictionary that the file asks for: 8 MB at xz's default level.
    try (InputStream in =
        new XZInputStream(new ByteArrayInputStream(packed.toArray(limit)), limit >> 10)) {
      byte[] unpacked = in.readNBytes(limit + 1);
      heap.spend(unpacked.length);
      return Bytes.of(unpacked);
    } catch (MemoryLimitException e) {
      throw new BadFileException(
          "unpacking it needs " + e.getMemoryNeeded() + " KB; raise symbols.cache-size");
    } catch (IOException e) {
      throw new BadFileException(e);
    }
  }

  Bytes stringsOf(Section symbols) {
    if (symbols.link() >= sections.size()) {
      throw new BadFileException("damaged: " + symbols.name() + " has no strings");
    }
    return contents(sections.get((int) symbols.link()));
  }
}
