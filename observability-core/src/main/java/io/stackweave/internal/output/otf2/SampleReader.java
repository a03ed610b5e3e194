package io.stackweave.internal.output.otf2;

import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.otf2.ChunkWriter.Written;
import java.io.IOException;
import java.util.Arrays;

/** Reads each location's samples, and puts them all back in the order that they were saved in. */
final class SampleReader {
  private static final ThreadState[] STATES = ThreadState.values();
  private static final long ABSENT = -1;

  private final StringTable strings;
  private final long originNanos;
  private final int contexts;
  private final Samples byLocation = new Samples();
  private final long[] attributes = new long[Schema.ATTRIBUTES];

  /** For each sample in {@link #byLocation}, its place in the recording. */
  private int[] indexes = new int[1024];

  SampleReader(StringTable strings, long originNanos, int contexts) {
    this.strings = strings;
    this.originNanos = originNanos;
    this.contexts = contexts;
  }

  void read(int location, ChunkReader in, Written expected) throws IOException {
    int before = byLocation.size();
    long ticks = 0;
    resetAttributes();
    for (int id = in.nextRecord(); id != Otf2.END_OF_FILE; id = in.nextRecord()) {
      switch (id) {
        case Otf2.TIMESTAMP -> ticks = in.u64();
        case Otf2.ATTRIBUTE_LIST -> readAttributes(in);
        case Otf2.CALLING_CONTEXT_SAMPLE -> readSample(location, ticks, in);
        default -> throw in.fault("an event of kind " + id + " is not a sample");
      }
    }
    int count = byLocation.size() - before;
    if (count != expected.records()) {
      throw in.fault("the file has " + count + " events, and should have " + expected.records());
    }
    if (in.crc() != expected.crc()) {
      throw in.fault(RecordingReader.BAD_CHECKSUM);
    }
  }

  Samples inSavedOrder(ArchiveFiles files) throws IOException {
    int[] sources = new int[byLocation.size()];
    Arrays.fill(sources, -1);
    for (int source = 0; source < sources.length; source++) {
      int index = indexes[source];
      if (index < 0 || index >= sources.length || sources[index] >= 0) {
        throw files.fault("the sample index " + index + " is out of range, or is used twice");
      }
      sources[index] = source;
    }
    Samples samples = new Samples();
    for (int source : sources) {
      samples.add(byLocation.get(source));
    }
    return samples;
  }

  private void readAttributes(ChunkReader in) throws IOException {
    in.length();
    for (int left = in.c32(); left > 0; left--) {
      int id = in.c32();
      long bits = in.value().bits();
      if (id >= 0 && id < attributes.length) {
        attributes[id] = bits;
      }
    }
  }

  private void readSample(int location, long ticks, ChunkReader in) throws IOException {
    in.length();
    int context = in.c32();
    if (context < 0 || context >= contexts) {
      throw in.fault("calling context " + context + " is used but not defined");
    }
    if (byLocation.size() == indexes.length) {
      indexes = Arrays.copyOf(indexes, 2 * indexes.length);
    }
    indexes[byLocation.size()] = (int) attributes[Schema.INDEX];
    ThreadState state = strings.constant(attributes[Schema.STATE], STATES, in);
    byLocation.append(originNanos + ticks, location, context, attributes[Schema.WEIGHT], state);
    byLocation.tagLast(
        attributes[Schema.TRACE_HIGH],
        attributes[Schema.TRACE_LOW],
        attributes[Schema.SPAN],
        attributes[Schema.VIRTUAL_THREAD]);
    resetAttributes();
  }

  private void resetAttributes() {
    Arrays.fill(attributes, 0);
    attributes[Schema.INDEX] = ABSENT;
    attributes[Schema.STATE] = ABSENT;
    attributes[Schema.WEIGHT] = 1;
  }
}
