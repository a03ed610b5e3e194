package io.stackweave.internal.output.otf2;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** An archive's anchor file. */
public record Anchor(
    int eventChunkBytes,
    int definitionChunkBytes,
    long locations,
    long definitions,
    String creator,
    Map<String, String> properties) {
  private static final String MAGIC = "OTF2";
  private static final int ANCHOR_FORMAT = 3;
  private static final int FIRST_FORMAT_WITH_PROPERTIES = 2;
  private static final int TRACE_FORMAT = 2;
  private static final int POSIX_FILES = 1;
  private static final int UNCOMPRESSED = 1;

  void write(long traceId, OutputStream out) throws IOException {
    Fields fields = new Fields().u8(Otf2.CHUNK_HEADER).u8(Otf2.LITTLE_ENDIAN).string(MAGIC);
    fields.u8(ANCHOR_FORMAT).u8(TRACE_FORMAT).u8(3).u8(0).u8(2); // As OTF2 3.0.2 writes it.
    fields.u64(eventChunkBytes).u64(definitionChunkBytes).u8(POSIX_FILES).u8(UNCOMPRESSED);
    fields.u64(locations).u64(definitions).string("").string(creator).string("");
    fields.u32(properties.size());
    properties.forEach((name, value) -> fields.string(name).string(value));
    fields.u64(traceId).u32(0).u32(0); // No snapshots and no thumbnails.
    fields.u8(Otf2.END_OF_FILE).u8(Otf2.END_OF_BUFFER).u8(0);
    out.write(fields.array(), 0, fields.size());
  }

  static Anchor read(ChunkReader in) throws IOException {
    in.nextChunk();
    in.mark();
    for (char expected : (MAGIC + '\0').toCharArray()) {
      if (in.u8() != expected) {
        throw in.fault("this is not an OTF2 anchor file; give the file that ends in .otf2");
      }
    }
    int anchorFormat = in.u8();
    int traceFormat = in.mark().u8();
    if (traceFormat > TRACE_FORMAT) {
      throw in.fault("trace format " + traceFormat + " is newer than OTF2 3.0, and is not read");
    }
    for (int versionPart = 0; versionPart < 3; versionPart++) {
      in.u8();
    }
    int eventChunk = chunkSize(in);
    int definitionChunk = chunkSize(in);
    in.u8(); // The substrate, which only the locations' files depend on.
    if (in.mark().u8() != UNCOMPRESSED) {
      throw in.fault("the archive's files are compressed, which OTF2 3.0 does not support");
    }
    long locations = in.u64();
    long definitions = in.u64();
    in.string(); // The machine.
    String creator = in.string();
    in.string(); // The description.
    Map<String, String> properties = new LinkedHashMap<>();
    if (anchorFormat >= FIRST_FORMAT_WITH_PROPERTIES) {
      for (long left = Integer.toUnsignedLong(in.u32()); left > 0; left--) {
        properties.put(in.mark().string(), in.string());
      }
      in.u64(); // The trace's id.
    }
    return new Anchor(
        eventChunk,
        definitionChunk,
        locations,
        definitions,
        creator,
        Collections.unmodifiableMap(properties));
  }

  private static int chunkSize(ChunkReader in) throws IOException {
    long size = in.mark().u64();
    if (size < Otf2.MIN_CHUNK || size > Otf2.MAX_CHUNK) {
      throw in.fault("the chunk size is " + size + "; OTF2 allows 256 KiB to 16 MiB");
    }
    return (int) size;
  }
}
