package io.stackweave.internal.output.otf2;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.CRC32;

/** Lays records out in chunks, for one file after another. */
final class ChunkWriter {
  static final int CHUNK_BYTES = Otf2.MIN_CHUNK;
  private static final int END_BYTES = 2;
  private static final int TIMESTAMP_BYTES = 9;
  private static final int LAST_EVENT_OFFSET = 10;

  /** A finished file: how many definitions or events it has, and its checksum. */
  record Written(long records, long crc) {}

  private final ByteBuffer chunk = ByteBuffer.allocate(CHUNK_BYTES).order(ByteOrder.LITTLE_ENDIAN);
  private final CRC32 crc = new CRC32();
  private OutputStream out = OutputStream.nullOutputStream();
  private long definitions;
  private long events;
  private long lastTicks;

  void begin(OutputStream file) {
    out = file;
    crc.reset();
    definitions = 0;
    events = 0;
    beginChunk();
  }

  void definition(Fields record) throws IOException {
    definitions(record.array(), record.size(), 1);
  }

  /** Writes so many whole records, which stay in one chunk. */
  void definitions(byte[] records, int length, int count) throws IOException {
    reserve(length);
    chunk.put(records, 0, length);
    definitions += count;
  }

  /** Writes an event with its attribute list, which must share its chunk and its timestamp. */
  void event(long ticks, Fields records) throws IOException {
    reserve(TIMESTAMP_BYTES + records.size());
    if (ticks != lastTicks || chunk.position() == Otf2.CHUNK_HEADER_BYTES) {
      chunk.put((byte) Otf2.TIMESTAMP).putLong(ticks);
      lastTicks = ticks;
    }
    chunk.put(records.array(), 0, records.size());
    events++;
  }

  Written end() throws IOException {
    chunk.put((byte) Otf2.END_OF_FILE).put((byte) Otf2.END_OF_BUFFER);
    flush(chunk.position());
    return new Written(definitions + events, crc.getValue());
  }

  private void reserve(int length) throws IOException {
    if (length + END_BYTES > chunk.remaining()) {
      Arrays.fill(chunk.array(), chunk.position(), CHUNK_BYTES, (byte) Otf2.END_OF_CHUNK);
      flush(CHUNK_BYTES);
      beginChunk();
    }
  }

  private void beginChunk() {
    chunk.clear();
    chunk.put((byte) Otf2.CHUNK_HEADER).put((byte) Otf2.LITTLE_ENDIAN);
    chunk.putLong(events + 1).putLong(0);
  }

  private void flush(int length) throws IOException {
    chunk.putLong(LAST_EVENT_OFFSET, events);
    crc.update(chunk.array(), 0, length);
    out.write(chunk.array(), 0, length);
  }
}
