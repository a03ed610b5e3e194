package io.stackweave.internal.output.otf2;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.otf2.AttributeValue;
import io.stackweave.otf2.GlobalDefinition;
import io.stackweave.otf2.Otf2FormatException;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;
import java.util.zip.ZipException;

/** Reads a file's records and fields, one chunk at a time, and checks every bound. */
final class ChunkReader implements Closeable {
  private static final String CUT_SHORT = "the file ends too early; copy or save it again";

  private final String file;
  private final InputStream in;
  private final int chunkBytes;
  private final CRC32 crc = new CRC32();
  private byte[] chunk = new byte[0];
  private long chunkOffset;
  private boolean bigEndian;
  private int at;
  private int recordStart;

  /** Where the record with a length that is being read ends, or -1. */
  private int recordEnd = -1;

  ChunkReader(String file, InputStream in, int chunkBytes) {
    this.file = file;
    this.in = in;
    this.chunkBytes = chunkBytes;
  }

  /** Loads the next chunk, and reads the two bytes that start a chunk or an anchor file. */
  void nextChunk() throws IOException {
    chunkOffset += chunk.length;
    at = 0;
    recordStart = 0;
    try {
      chunk = in.readNBytes(chunkBytes);
    } catch (ZipException | EOFException damaged) {
      throw fault("the zip is damaged (" + damaged.getMessage() + "); download it again");
    }
    crc.update(chunk);
    int marker = u8();
    int order = marker == Otf2.CHUNK_HEADER ? u8() : 0;
    if (order != Otf2.LITTLE_ENDIAN && order != Otf2.BIG_ENDIAN) {
      throw fault(chunkOffset == 0 ? "this is not an OTF2 file" : "no chunk starts here");
    }
    bigEndian = order == Otf2.BIG_ENDIAN;
  }

  /** Skips what is left of this record, and returns the next one's id, or END_OF_FILE. */
  int nextRecord() throws IOException {
    at = Math.max(at, recordEnd);
    recordEnd = -1;
    while (true) {
      recordStart = at;
      int id = chunk.length == 0 ? Otf2.END_OF_CHUNK : u8();
      if (id == Otf2.END_OF_BUFFER || id == Otf2.CHUNK_HEADER) {
        throw fault("a record cannot start with the byte " + id);
      }
      if (id != Otf2.END_OF_CHUNK) {
        return id;
      }
      nextChunk();
      take(Otf2.CHUNK_HEADER_BYTES - at);
    }
  }

  /** Reads the record's length, and from now on refuses to read past it. */
  int length() throws IOException {
    long length = u8();
    if (length == Otf2.ESCAPE) {
      length = u64();
    }
    if (length < 0 || length > chunk.length - at) {
      throw length >= 0 && length < chunkBytes - at
          ? cutShort()
          : fault("a record of " + Long.toUnsignedString(length) + " bytes overruns its chunk");
    }
    recordEnd = at + (int) length;
    return (int) length;
  }

  /** Whether the record has fields that a later version of OTF2 appended. */
  boolean hasMore() {
    return at < recordEnd;
  }

  int u8() throws IOException {
    return chunk[take(1)] & 0xff;
  }

  int u32() throws IOException {
    return (int) fixed(4);
  }

  long u64() throws IOException {
    return fixed(8);
  }

  int c32() throws IOException {
    return (int) compressed(4);
  }

  long c64() throws IOException {
    return compressed(8);
  }

  String string() throws IOException {
    int from = at;
    int last;
    do {
      last = u8();
    } while (last != 0);
    return new String(chunk, from, at - 1 - from, UTF_8);
  }

  /** Reads a type and a value of it. */
  AttributeValue value() throws IOException {
    int type = u8();
    return new AttributeValue(type, bits(type));
  }

  /** The checksum of the chunks read so far. */
  long crc() {
    return crc.getValue();
  }

  long recordOffset() {
    return chunkOffset + recordStart;
  }

  /** A fault in the record that is being read. */
  Otf2FormatException fault(String cause) {
    return new Otf2FormatException(file, recordOffset(), cause);
  }

  /** Makes later faults point at the next field, in a file that has no records. */
  ChunkReader mark() {
    recordStart = at;
    return this;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private long bits(int type) throws IOException {
    return switch (type) {
      case AttributeValue.UINT8 -> u8();
      case AttributeValue.INT8 -> (byte) u8();
      case AttributeValue.UINT16 -> fixed(2);
      case AttributeValue.INT16 -> (short) fixed(2);
      case AttributeValue.UINT32 -> Integer.toUnsignedLong(c32());
      case AttributeValue.INT32 -> c32();
      case AttributeValue.FLOAT -> fixed(4);
      case AttributeValue.DOUBLE -> fixed(8);
      case AttributeValue.UINT64, AttributeValue.INT64, Otf2.TYPE_LOCATION -> c64();
      default -> type >= AttributeValue.STRING && type <= Otf2.LAST_TYPE ? c32() : c64();
    };
  }

  private long compressed(int maxLength) throws IOException {
    int length = u8();
    if (length == Otf2.ESCAPE) {
      return GlobalDefinition.UNDEFINED;
    }
    if (length > maxLength) {
      throw fault("an integer of up to " + maxLength + " bytes claims to have " + length);
    }
    return fixed(length);
  }

  private long fixed(int length) throws IOException {
    int from = take(length);
    long value = 0;
    for (int i = 0; i < length; i++) {
      value = value << 8 | (chunk[from + (bigEndian ? i : length - 1 - i)] & 0xff);
    }
    return value;
  }

  private int take(int length) throws IOException {
    if (recordEnd >= 0 && length > recordEnd - at) {
      throw fault("the record is too short for its fields");
    }
    if (length > chunk.length - at) {
      throw chunk.length < chunkBytes ? cutShort() : fault("a record overruns its chunk");
    }
    at += length;
    return at - length;
  }

  private Otf2FormatException cutShort() {
    return new Otf2FormatException(file, chunkOffset + chunk.length, CUT_SHORT);
  }
}
