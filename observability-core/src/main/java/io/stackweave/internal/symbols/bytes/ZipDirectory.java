package io.stackweave.internal.symbols.bytes;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * Lists a zip archive in place. The JDK's readers would copy a nested archive to the heap or
 * inflate all of it, and give no random access to an entry.
 */
public final class ZipDirectory {
  private static final int HEAD = 256;

  /** A block's codes take under 300 bytes, and a byte under two. */
  private static final int PACKED_HEAD = 2048;

  private static final long END_RECORD = 0x06054b50;
  private static final long ZIP64_END_RECORD = 0x06064b50;
  private static final long CENTRAL_HEADER = 0x02014b50;
  private static final int END_RECORD_SIZE = 22;
  private static final int ZIP64_RECORDS_SIZE = 56 + 20;
  private static final int CENTRAL_HEADER_SIZE = 46;
  private static final int LONGEST_COMMENT = 0xffff;
  private static final int MOST_MATCHES = 4096;

  /** The six bytes of ".class", read as a number. */
  private static final long DOT_CLASS = 0x7373616c632eL;

  /**
   * A file in an archive.
   *
   * @param header where its local header is in the archive
   */
  public record Entry(
      Bytes archive, String name, boolean deflated, long crc, long packed, long size, long header) {
    public Bytes open(PartCache pages, Allowance heap) {
      return deflated ? InflatedBytes.ofZipEntry(data(), size, crc, pages, heap) : data();
    }

    /** Its first few hundred bytes at least, quickly and with no check of the checksum. */
    public Bytes head() {
      if (!deflated) {
        return data();
      }
      byte[] head = new byte[HEAD];
      Inflater inflater = new Inflater(true);
      try {
        inflater.setInput(data().slice(0, Math.min(packed, PACKED_HEAD)).toArray(PACKED_HEAD));
        return Bytes.of(head).slice(0, inflater.inflate(head));
      } catch (DataFormatException e) {
        throw DeflateDecoder.damaged();
      } finally {
        inflater.end();
      }
    }

    private Bytes data() {
      Cursor in = archive.at(header + 26);
      return archive.slice(header + 30 + in.u16() + in.u16(), packed);
    }
  }

  private ZipDirectory() {}

  /** Leaves out the classes. They are nearly all of a jar, so their names are not even decoded. */
  public static List<Entry> resources(Bytes archive, Predicate<String> wanted) {
    long end = findEndRecord(archive);
    Cursor in = archive.at(end + 12);
    long size = in.u32();
    long statedStart = in.u32();
    if (end >= ZIP64_RECORDS_SIZE && in.seek(end - ZIP64_RECORDS_SIZE).u32() == ZIP64_END_RECORD) {
      end -= ZIP64_RECORDS_SIZE;
      size = in.seek(end + 40).u64();
      statedStart = in.u64();
    }
    // An executable jar starts with a script, which its offsets may not count.
    long prefix = end - size - statedStart;
    List<Entry> entries = new ArrayList<>();
    in.seek(end - size);
    while (in.position() < end && in.u32() == CENTRAL_HEADER && entries.size() < MOST_MATCHES) {
      long start = in.position() - 4;
      long lengths = in.seek(start + 28).unsigned(6);
      int nameLength = (int) lengths & 0xffff;
      long nameEnd = start + CENTRAL_HEADER_SIZE + nameLength;
      long next = nameEnd + (lengths >>> 16 & 0xffff) + (lengths >>> 32);
      if (nameLength >= 6 && in.seek(nameEnd - 6).unsigned(6) == DOT_CLASS) {
        in.seek(next);
        continue;
      }
      String name =
          new String(in.seek(nameEnd - nameLength).bytes(nameLength), StandardCharsets.UTF_8);
      if (wanted.test(name)) {
        boolean deflated = in.seek(start + 10).u16() != 0;
        long crc = in.skip(4).u32();
        long packed = in.u32();
        long unpacked = in.u32();
        long header = prefix + in.skip(14).u32();
        entries.add(new Entry(archive, name, deflated, crc, packed, unpacked, header));
      }
      in.seek(next);
    }
    return entries;
  }

  private static long findEndRecord(Bytes archive) {
    long last = archive.size() - END_RECORD_SIZE;
    if (archive.at(last).u32() == END_RECORD) {
      return last;
    }
    long first = Math.max(0, last - LONGEST_COMMENT);
    Cursor tail = Bytes.of(archive.from(first).toArray(2 * LONGEST_COMMENT)).at(0);
    for (long at = last; at >= first; at--) {
      if (tail.seek(at - first).u32() == END_RECORD) {
        return at;
      }
    }
    throw new BadFileException("not a zip archive");
  }
}
