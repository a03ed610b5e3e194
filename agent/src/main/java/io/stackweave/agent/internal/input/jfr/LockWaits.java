package io.stackweave.agent.internal.input.jfr;

import io.stackweave.agent.internal.input.jfr.parser.LongMap;
import io.stackweave.agent.internal.input.jfr.parser.Sequence;
import io.stackweave.agent.internal.input.jfr.parser.Values;
import io.stackweave.internal.definitions.ThreadState;
import java.util.List;
import java.util.regex.Pattern;

/** Waits for monitors, for the locks of {@code java.util.concurrent}, and for native locks. */
final class LockWaits implements EventReader {
  static final String MONITOR = "jdk.JavaMonitorEnter";
  static final String PARK = "jdk.ThreadPark";

  private static final String NATIVE = "profiler.NativeLock";

  /** A park on anything else is a thread at rest, and no contention. */
  private static final Pattern LOCK_CLASS = Pattern.compile(".*(Lock|Semaphore)(\\$\\w*Sync)?");

  /** A long wait is cut into pieces, so that a slice gets its part. */
  private static final long PIECE_NANOS = 100_000_000;

  private static final int MOST_PIECES = 1000;

  @Override
  public boolean isIn(Part part) {
    boolean found = part.has(MONITOR) || part.has(NATIVE);
    LongMap classes = new LongMap();
    for (Sequence parks = part.chunk.events(PARK); !found && parks.next(); ) {
      found = isOnALock(parks, classes);
    }
    return found;
  }

  @Override
  public void read(Part part, Profile profile) {
    // Before its version 4, async-profiler's setting was a threshold, like the JDK's.
    boolean sampled = part.profilerSetting("version").matches("([4-9]|\\d\\d).*");
    LongMap classes = new LongMap();
    for (String type : List.of(MONITOR, PARK, NATIVE)) {
      long interval =
          type.equals(NATIVE) ? part.amount(NATIVE, "nativelock") : part.amount(MONITOR, "lock");
      ThreadState state = type.equals(PARK) ? ThreadState.WAITING : ThreadState.BLOCKED;
      SampleEvents samples = profile.open(part, type, state);
      for (int duration = samples.events.field("duration"); samples.next(); ) {
        if (!type.equals(PARK) || isOnALock(samples.events, classes)) {
          add(samples, Math.max(samples.events.nanos(duration), sampled ? interval : 0));
        }
      }
    }
    profile.note(
        sampled
            ? "async-profiler records only waits that have ended."
            : "JFR records only waits above its threshold, and only those that have ended.");
  }

  private static void add(SampleEvents samples, long nanos) {
    long piece = Math.max(PIECE_NANOS, nanos / MOST_PIECES);
    for (long left = nanos; left > 0; left -= piece) {
      samples.add(samples.time() + (nanos - left), Math.min(left, piece));
    }
  }

  private static boolean isOnALock(Sequence park, LongMap known) {
    int field = park.field("parkedClass", "klass");
    long key = park.number(field);
    if (known.get(key, -1) < 0) {
      Values type = park.constant(field);
      known.put(key, type != null && LOCK_CLASS.matcher(type.text("name")).matches() ? 1 : 0);
    }
    return known.get(key, 0) == 1;
  }
}
