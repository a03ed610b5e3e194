package io.stackweave.internal.output.otf2;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.otf2.ChunkWriter.Written;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Writes a recording as an OTF2 archive. The events come first, because the definitions count and
 * checksum them, as the anchor does the definitions.
 */
public final class ArchiveWriter {
  /** The customary name of an archive that has a folder or a zip to itself. */
  public static final String TRACES = "traces";

  private static final long FIXED_HEAP = 3 << 19;

  /** Mostly the two entries that a zip keeps for its directory. */
  private static final long HEAP_PER_LOCATION = 600;

  private interface Sink {
    OutputStream create(String name) throws IOException;
  }

  private final Recording recording;
  private final boolean enterLeave;
  private final boolean compact;
  private final Timeline timeline;
  private final Regions regions;
  private final ChunkWriter chunks = new ChunkWriter();

  /** With {@code enterLeave}, the events are Enter and Leave in place of samples. */
  public ArchiveWriter(Recording recording, boolean enterLeave) {
    this(recording, enterLeave, false);
  }

  private ArchiveWriter(Recording recording, boolean enterLeave, boolean compact) {
    this.recording = recording;
    this.compact = compact;
    this.enterLeave = enterLeave;
    this.timeline = new Timeline(recording);
    this.regions = new Regions(recording.definitions().frames());
  }

  /**
   * The most heap that writing takes: buffers, and small indexes of frames, samples and threads.
   */
  public static long heapNeeded(Recording recording) {
    Definitions definitions = recording.definitions();
    return FIXED_HEAP
        + (long) Regions.BYTES_PER_FRAME * definitions.frames().size()
        + (long) Integer.BYTES * recording.samples().size()
        + HEAP_PER_LOCATION * definitions.locations().size();
  }

  /** For less than half the work and the size, it describes each frame at its first use alone. */
  public static ArchiveWriter compact(Recording recording) {
    return new ArchiveWriter(recording, false, true);
  }

  /** Writes {@code name.otf2}, {@code name.def} and the folder {@code name}. */
  public void writeFiles(Path directory, String name) throws IOException {
    Files.createDirectories(directory.resolve(name));
    write(name, file -> Files.newOutputStream(directory.resolve(file)));
  }

  /** Leaves the stream open. */
  public void writeZip(OutputStream out) throws IOException {
    Instant start = Instant.EPOCH.plusNanos(recording.header().startNanos());
    try (ZipOutputStream zip = new ZipOutputStream(new Unclosed(out))) {
      zip.setLevel(Deflater.BEST_SPEED);
      write(
          TRACES,
          file -> {
            ZipEntry entry = new ZipEntry(file);
            entry.setTimeLocal(LocalDateTime.ofInstant(start, ZoneOffset.UTC));
            zip.putNextEntry(entry);
            return new Unclosed(zip);
          });
    }
  }

  /** Decodes the very bytes that an archive would have, so that the two cannot disagree. */
  public static DefinitionDecoder definitionsInMemory(Recording recording) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    String name = TRACES + ArchiveFiles.DEFINITIONS;
    try {
      Anchor anchor =
          new ArchiveWriter(recording, false)
              .write(TRACES, file -> file.equals(name) ? bytes : OutputStream.nullOutputStream());
      ByteArrayInputStream in = new ByteArrayInputStream(bytes.toByteArray());
      return new DefinitionDecoder(
          new ChunkReader(name, in, anchor.definitionChunkBytes()), anchor.definitions());
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }

  private Anchor write(String name, Sink sink) throws IOException {
    List<Written> eventFiles = writeLocations(name, sink);
    Written definitions;
    try (OutputStream out = sink.create(name + ArchiveFiles.DEFINITIONS)) {
      chunks.begin(out);
      DefinitionWriter writer = new DefinitionWriter(recording, regions, chunks);
      writer.writeCommon(timeline, eventFiles);
      if (!enterLeave) {
        writer.writeForSamples();
        writer.writeContexts(compact);
      }
      definitions = chunks.end();
    }
    Map<String, String> properties = new TreeMap<>();
    properties.put(Schema.FORMAT_VERSION, Integer.toString(Schema.VERSION));
    properties.put(Schema.EVENTS, enterLeave ? Schema.ENTER_LEAVE : Schema.SAMPLES);
    properties.put(Schema.DEFINITIONS_CRC, Long.toHexString(definitions.crc()));
    int chunk = ChunkWriter.CHUNK_BYTES;
    Anchor anchor =
        new Anchor(
            chunk, chunk, eventFiles.size(), definitions.records(), "Stackweave", properties);
    Header header = recording.header();
    try (OutputStream out = sink.create(name + ArchiveFiles.ANCHOR)) {
      anchor.write(header.startNanos() ^ (definitions.crc() << 32), out);
    }
    return anchor;
  }

  private List<Written> writeLocations(String name, Sink sink) throws IOException {
    EventWriter events =
        enterLeave
            ? new EnterLeaveEvents(recording, timeline, regions)
            : new SampleEvents(recording, timeline);
    List<Written> files = new ArrayList<>();
    for (int location = 0; location < timeline.locations(); location++) {
      try (OutputStream out = sink.create(name + "/" + location + ArchiveFiles.EVENTS)) {
        chunks.begin(out);
        events.write(location, chunks);
        files.add(chunks.end());
      }
      // Events use the global ids, but libotf2 complains if there are no local definitions.
      try (OutputStream out = sink.create(name + "/" + location + ArchiveFiles.DEFINITIONS)) {
        chunks.begin(out);
        chunks.end();
      }
    }
    return files;
  }

  private static final class Unclosed extends FilterOutputStream {
    Unclosed(OutputStream out) {
      super(out);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
    }

    @Override
    public void close() {}
  }
}
