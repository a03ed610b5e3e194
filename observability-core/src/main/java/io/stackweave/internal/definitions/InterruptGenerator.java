package io.stackweave.internal.definitions;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Unit;

/**
 * What caused the samples. It gives a sample's weight its unit.
 *
 * @param interval the mean distance between samples: in the bytes or events that it counts, 0 for a
 *     snapshot, and otherwise in nanoseconds
 */
public record InterruptGenerator(Event event, long interval) {
  public static InterruptGenerator of(CaptureOptions options) {
    return new InterruptGenerator(
        options.event(),
        switch (options.event().unit()) {
          case THREADS, DESCRIPTORS -> 0;
          case BYTES -> options.intervalBytes();
          case EVENTS -> options.intervalEvents();
          case INTERVALS, NANOSECONDS -> options.interval().toNanos();
        });
  }

  public Unit unit() {
    return event.unit();
  }

  /** The time that a weight of 1 stands for; 0 if weights count threads or bytes. */
  public long periodNanos() {
    return switch (unit()) {
      case INTERVALS -> interval;
      case NANOSECONDS -> 1;
      case THREADS, DESCRIPTORS, BYTES, EVENTS -> 0;
    };
  }

  /** The time between samples; 0 if time does not cause them. */
  public long intervalNanos() {
    return unit() == Unit.BYTES || unit() == Unit.EVENTS ? 0 : interval;
  }

  /** The number of events between samples; 0 unless one of the kernel's counters causes them. */
  public long intervalEvents() {
    return unit() == Unit.EVENTS ? interval : 0;
  }

  /** The mean number of bytes between samples; 0 if bytes do not cause them. */
  public long intervalBytes() {
    return unit() == Unit.BYTES ? interval : 0;
  }
}
