package io.stackweave.otel.internal.delivery;

import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.internal.bridge.OtlpProfile;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * What a store has had from us, so that it counts each moment once and drops nothing. A store adds
 * up the profiles of one type, and takes a second one in the same millisecond for a repeat.
 * Thread-safe.
 */
final class StoreLedger {
  private static final int REMEMBERED = 1_024;
  private static final long MILLISECOND = TimeUnit.MILLISECONDS.toNanos(1);

  private record Moment(Event event, boolean apart, long millisecond) {}

  /** The captures that went under their event's usual type. */
  private final Deque<CaptureKey> counted = new ArrayDeque<>();

  /** The time that periods have covered, for each event: the latest unbroken run of them. */
  private final Map<Event, CaptureKey> runs = new EnumMap<>(Event.class);

  private final Map<Moment, CaptureKey> starts = new LinkedHashMap<>();

  /**
   * Decides the type that a capture goes under.
   *
   * @param continuous whether continuous mode is sampling the capture's event now
   */
  synchronized OtlpProfile admit(Capture capture, boolean continuous) {
    CaptureKey key = CaptureKey.of(capture);
    if (key.id() == 0) {
      addPeriod(key);
    }
    if (key.id() == 0 || key.event() == Event.SNAPSHOT || counted.contains(key)) {
      return new OtlpProfile(capture, false);
    }
    CaptureKey run = runs.get(key.event());
    boolean inPeriodsToCome = continuous && (run == null || key.end().isAfter(run.end()));
    boolean apart =
        inPeriodsToCome
            || (run != null && run.overlaps(key))
            || counted.stream().anyMatch(key::overlaps);
    if (!apart) {
      count(key);
    }
    return new OtlpProfile(capture, apart);
  }

  /**
   * The first time, from this one on, at which no other profile of the type starts. A capture that
   * is sent again gets the times that it had, so that the store does know it for a repeat.
   */
  synchronized long freeTime(OtlpProfile profile, long wantedNanos) {
    CaptureKey key = CaptureKey.of(profile.capture());
    for (long nanos = wantedNanos; ; nanos += MILLISECOND) {
      CaptureKey holder =
          starts.putIfAbsent(new Moment(key.event(), profile.apart(), nanos / MILLISECOND), key);
      if (holder == null || holder.equals(key)) {
        if (starts.size() > REMEMBERED) {
          starts.remove(starts.keySet().iterator().next());
        }
        return nanos;
      }
    }
  }

  private void addPeriod(CaptureKey period) {
    CaptureKey run = runs.get(period.event());
    // Periods follow each other at once, but the wall clock that dates them may be adjusted.
    boolean goesOn = run != null && period.start().isBefore(run.end().plusSeconds(1));
    if (run != null && !goesOn) {
      count(run);
    }
    Instant start = run != null && goesOn ? run.start() : period.start();
    runs.put(period.event(), new CaptureKey(0, period.event(), start, period.end(), 0, 0));
  }

  private void count(CaptureKey key) {
    counted.add(key);
    if (counted.size() > REMEMBERED) {
      counted.remove();
    }
  }
}
