package io.stackweave.internal.output.jfr;

import io.stackweave.Unit;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.analysis.Ticks;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.StringJoiner;

/**
 * Writes a recording as a JFR file of one chunk, whose clock counts nanoseconds from the capture's
 * start. The header gives sizes, so the body is encoded twice: to measure it, and to stream it.
 */
public final class JfrWriter {
  /** The type of the one event that holds the capture's header. */
  public static final String CAPTURE = "stackweave.Capture";

  /** The type of a sample of one of the kernel's counters. */
  public static final String COUNTED_SAMPLE = "stackweave.CountedSample";

  /** No Java method can have it. async-profiler marks native functions in the same way. */
  public static final String NATIVE_DESCRIPTOR = "()L;";

  private static final byte[] MAGIC = {'F', 'L', 'R', 0};
  private static final int VERSION_2_0 = 0x20000;
  private static final long TICKS_PER_SECOND = 1_000_000_000;
  private static final int COMPRESSED_NUMBERS = 1;
  private static final long UNKNOWN = Long.MIN_VALUE;

  private final Recording recording;
  private final Header header;
  private final Ticks ticks;
  private final Constants constants;
  private final Encoder record = new Encoder();

  private JfrWriter(Recording recording) {
    this.recording = recording;
    header = recording.header();
    ticks = new Ticks(recording);
    constants = new Constants(recording);
  }

  /** Leaves the stream flushed and open. */
  public static void write(Recording recording, OutputStream out) throws IOException {
    JfrWriter writer = new JfrWriter(recording);
    Chunk measured = new Chunk(OutputStream.nullOutputStream());
    writer.body(measured);
    OutputStream buffered = new BufferedOutputStream(out, 1 << 16);
    buffered.write(writer.header(measured));
    writer.body(new Chunk(buffered));
    buffered.flush();
  }

  private byte[] header(Chunk body) {
    return ByteBuffer.allocate(Chunk.HEADER_BYTES)
        .put(MAGIC)
        .putInt(VERSION_2_0)
        .putLong(body.position())
        .putLong(body.lastCheckpoint())
        .putLong(Chunk.HEADER_BYTES) // Where the metadata is.
        .putLong(header.startNanos())
        .putLong(header.durationNanos())
        .putLong(0) // The clock at the start.
        .putLong(TICKS_PER_SECOND)
        .putInt(COMPRESSED_NUMBERS)
        .array();
  }

  private void body(Chunk chunk) throws IOException {
    chunk.write(Metadata.encode());
    describeCapture(chunk);
    long blocks = 0;
    for (Sample sample : recording.samples()) {
      switch (header.event()) {
        case SNAPSHOT, THREAD_LIVE, FD_LIVE, CPU, WALL -> executionSamples(sample, chunk);
        case ALLOC -> chunk.write(object(JfrType.ALLOCATION_SAMPLE, sample));
        case LIVE, RETAINED -> {
          // Mission Control shows the first, and async-profiler's converter the second.
          chunk.write(object(JfrType.ALLOCATION_SAMPLE, sample));
          chunk.write(object(JfrType.LIVE_OBJECT, sample).number(ticks.first(sample)));
        }
        case NATIVE_ALLOC -> chunk.write(block(sample, 0));
        // The converter's search for leaks keeps one block for each address.
        case NATIVE_LIVE -> chunk.write(block(sample, ++blocks));
        case PAGE_FAULTS, CONTEXT_SWITCHES, CYCLES, INSTRUCTIONS, CACHE_MISSES, BRANCH_MISSES ->
            counted(sample, chunk);
        case LOCK -> chunk.write(lockWait(sample));
      }
    }
    if (blocks > 0) {
      // That search also drops the last tenth of the time. A free(NULL) puts it after our blocks.
      long afterTheEnd = header.durationNanos() + header.durationNanos() / 8 + 2;
      chunk.write(begin(JfrType.FREE, afterTheEnd).number(0).number(0).number(0));
    }
    constants.writeTo(chunk);
  }

  private void describeCapture(Chunk chunk) throws IOException {
    boolean cpuKnown = header.processCpuNanos() >= 0;
    begin(JfrType.CAPTURE, 0).number(header.durationNanos()).text(header.event().toString());
    record.number(header.generator().interval()).flag(recording.showsHolders());
    record.number(header.lost()).number(cpuKnown ? header.processCpuNanos() : UNKNOWN);
    record.number(cpuKnown ? recording.uncoveredCpuNanos() : UNKNOWN).text(header.reason());
    record.text(String.join("\n", header.notes())).text(header.host()).number(header.pid());
    StringJoiner properties = new StringJoiner("\n");
    header.properties().forEach((name, value) -> properties.add(name + "=" + value));
    chunk.write(record.text(header.vm()).text(properties.toString()));
    if (header.event().unit() == Unit.INTERVALS) {
      begin(JfrType.ACTIVE_SETTING, 0).number(JfrType.EXECUTION_SAMPLE.id()).text("period");
      chunk.write(record.text(header.generator().interval() + " ns"));
    }
  }

  /** The JDK's event has no weight, so each interval gets one. */
  private void executionSamples(Sample sample, Chunk chunk) throws IOException {
    long first = ticks.first(sample);
    long step = ticks.step(sample);
    long last = Math.max(0, header.durationNanos() - 1);
    for (long tick = 0; tick < sample.weight(); tick++) {
      begin(JfrType.EXECUTION_SAMPLE, Math.min(last, first + tick * step));
      chunk.write(threadAndStack(sample).number(constants.stateOf(sample)));
    }
  }

  /** Other tools know only the JDK's event, which stands for one interval of events here. */
  private void counted(Sample sample, Chunk chunk) throws IOException {
    chunk.write(instant(JfrType.COUNTED_SAMPLE, sample).number(sample.weight()));
    long interval = Math.max(1, header.generator().interval());
    for (long left = sample.weight(); left > 0; left -= interval) {
      chunk.write(instant(JfrType.EXECUTION_SAMPLE, sample).number(constants.stateOf(sample)));
    }
  }

  private Encoder lockWait(Sample sample) {
    boolean parked =
        sample.state() == ThreadState.WAITING || sample.state() == ThreadState.TIMED_WAITING;
    begin(parked ? JfrType.THREAD_PARK : JfrType.MONITOR_ENTER, ticks.first(sample));
    record.number(sample.weight());
    threadAndStack(sample).number(constants.typeOf(sample));
    // A park's timeout and deadline, or a monitor's last owner; then the address.
    return (parked ? record.number(UNKNOWN).number(UNKNOWN) : record.number(0)).number(0);
  }

  private Encoder object(JfrType type, Sample sample) {
    return instant(type, sample).number(constants.typeOf(sample)).number(sample.weight());
  }

  private Encoder block(Sample sample, long address) {
    return instant(JfrType.MALLOC, sample).number(address).number(sample.weight());
  }

  private Encoder instant(JfrType type, Sample sample) {
    begin(type, ticks.first(sample));
    return threadAndStack(sample);
  }

  private Encoder begin(JfrType type, long time) {
    return record.number(type.id()).number(time);
  }

  private Encoder threadAndStack(Sample sample) {
    return record.number(constants.threadOf(sample)).number(constants.stackOf(sample));
  }
}
