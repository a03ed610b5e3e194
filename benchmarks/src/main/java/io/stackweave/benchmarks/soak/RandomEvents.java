package io.stackweave.benchmarks.soak;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Stackweave;
import io.stackweave.Unit;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/**
 * Starts and stops the memory and lock events at random, so that hooks go in and out under load.
 */
final class RandomEvents {
  private static final List<Event> EVENTS =
      List.of(Event.ALLOC, Event.LIVE, Event.LOCK, Event.NATIVE_ALLOC, Event.NATIVE_LIVE);

  private final Stackweave stackweave;
  private final SplittableRandom random = new SplittableRandom();
  private final Map<Event, Long> running = new EnumMap<>(Event.class);
  private final Map<Event, Long> withSamples = new EnumMap<>(Event.class);

  RandomEvents(Stackweave stackweave) {
    this.stackweave = stackweave;
  }

  void runFor(Duration time) throws InterruptedException {
    for (long end = System.nanoTime() + time.toNanos(); System.nanoTime() - end < 0; ) {
      Event event = EVENTS.get(random.nextInt(EVENTS.size()));
      if (running.containsKey(event)) {
        stop(event);
      } else {
        running.put(event, stackweave.start(options(event)));
      }
      TimeUnit.MICROSECONDS.sleep(random.nextInt(50_000));
    }
  }

  void stopAll() {
    List.copyOf(running.keySet()).forEach(this::stop);
  }

  /** By event, how many captures had samples. */
  Map<Event, Long> withSamples() {
    return withSamples;
  }

  private void stop(Event event) {
    Capture capture = stackweave.stop(running.getOrDefault(event, 0L));
    running.remove(event);
    withSamples.merge(event, capture.count() > 0 ? 1L : 0L, Long::sum);
  }

  private CaptureOptions options(Event event) {
    CaptureOptions options = CaptureOptions.of(event).withDuration(Duration.ofHours(1));
    return event.unit() == Unit.BYTES
        ? options
            .withIntervalBytes(16 << 10 << random.nextInt(7))
            .withGc(event == Event.LIVE && random.nextInt(8) == 0)
        : options.withInterval(Duration.ofMillis(1 + random.nextInt(10)));
  }
}
