package io.stackweave.agent.internal.input.jfr.parser;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A part of a JFR file with a clock, types and constants of its own. Its records are found by
 * walking them, so one that was cut short gives all that came before the cut.
 */
public final class Chunk {
  static final int HEADER_BYTES = 68;
  static final int SIZE_AT = 8;

  private static final int METADATA_AT = 24, START_AT = 32, DURATION_AT = 40, TICKS_AT = 48;
  private static final int TICKS_PER_SECOND_AT = 56, STATE_AT = 64;
  private static final int METADATA = 0, CHECKPOINT = 1;

  /** Where the records of one type lie. */
  private static final class Run {
    final int first;
    int last;
    long count;

    Run(int first) {
      this.first = first;
    }
  }

  final Metadata metadata;
  final Set<Integer> damagedRecords = new HashSet<>();

  /** Where the last whole record ends. */
  final int end;

  private final ByteBuffer bytes;
  private final long startNanos;
  private final long startTicks;
  private final double nanosPerTick;
  private final Map<Long, Run> runs = new HashMap<>();
  private final List<Integer> checkpoints = new ArrayList<>();
  private @Nullable Constants constants;

  /** Throws {@link IndexOutOfBoundsException} if it has no types or no clock. */
  Chunk(ByteBuffer bytes, @Nullable Chunk previous) {
    this.bytes = bytes;
    startNanos = bytes.getLong(START_AT);
    startTicks = bytes.getLong(TICKS_AT);
    nanosPerTick = 1e9 / bytes.getLong(TICKS_PER_SECOND_AT);
    Cursor in = cursor(HEADER_BYTES);
    in.require(bytes.getLong(TICKS_PER_SECOND_AT) > 0 && startNanos >= 0);
    end = walk(in);
    long declared = bytes.getLong(METADATA_AT);
    Run found = runs.get((long) METADATA);
    int at =
        declared >= HEADER_BYTES && declared < end
            ? (int) declared
            : found == null ? -1 : found.last;
    metadata = Metadata.read(bytes, at, previous == null ? null : previous.metadata);
  }

  public long startNanos() {
    return startNanos;
  }

  public long endNanos() {
    return Math.max(startNanos, startNanos + bytes.getLong(DURATION_AT));
  }

  /** How many events of a type it has. */
  public long count(String type) {
    Run run = runs.get(metadata.type(type).id);
    return run == null ? 0 : run.count;
  }

  /** The same for every type that has some. */
  public Map<String, Long> counts() {
    Map<String, Long> counts = new HashMap<>();
    runs.forEach(
        (id, run) -> {
          if (id > CHECKPOINT && !typeName(id).isEmpty()) {
            counts.put(typeName(id), run.count);
          }
        });
    return counts;
  }

  /** In the file's order, which is not that of time. */
  public Sequence events(String name) {
    Type type = metadata.type(name);
    Run run = runs.get(type.id);
    return run == null
        ? new Sequence.Events(this, type, 1, 0)
        : new Sequence.Events(this, type, run.first, run.last);
  }

  /** Empty for an id that it does not declare. */
  public String typeName(long id) {
    return metadata.type(id).name;
  }

  /** The key of a constant that wraps this text, among the few of a type such as the states. */
  public long keyOf(String type, String field, String text) {
    for (long key = 0; key < 16; key++) {
      Values constant = constants().find(metadata.type(type), key);
      if (constant != null && constant.text(field).equals(text)) {
        return key;
      }
    }
    return -1;
  }

  /** Frees the index of its constants, which is built again if it is needed. */
  public void release() {
    constants = null;
  }

  /** Whether its writer was still at it. The JDK's header then tells of the last flush. */
  boolean isUnfinished() {
    return bytes.get(STATE_AT) != 0;
  }

  boolean hasStacks() {
    return constants().has(metadata.type("jdk.types.StackTrace"));
  }

  Constants constants() {
    if (constants == null) {
      constants = new Constants(this, checkpoints);
    }
    return constants;
  }

  Cursor cursor(int at) {
    return new Cursor(bytes, at);
  }

  long nanosOf(long ticks) {
    return nanosPerTick == 1 ? ticks : (long) (ticks * nanosPerTick);
  }

  long timeOf(long ticks) {
    return startNanos + nanosOf(ticks - startTicks);
  }

  private int walk(Cursor in) {
    Run run = new Run(0);
    long lastType = -1;
    int start = in.at;
    try {
      for (; start < bytes.limit(); in.at = start) {
        int next = in.recordEnd();
        long type = in.number();
        in.require(in.at <= next && type >= 0);
        if (type != lastType) {
          int first = start;
          run = runs.computeIfAbsent(type, added -> new Run(first));
          lastType = type;
        }
        run.last = start;
        run.count++;
        if (type == CHECKPOINT) {
          checkpoints.add(start);
        }
        start = next;
      }
    } catch (IndexOutOfBoundsException cut) {
      // The file counts the bytes from here on as left out.
    }
    return start;
  }
}
