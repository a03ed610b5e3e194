package io.stackweave.internal.sampling.events;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.definitions.RootSpans;
import io.stackweave.internal.probe.RequestLog;
import io.stackweave.internal.probe.RequestLog.Reader.Counts;
import io.stackweave.internal.target.Unreadable;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Brings the count of requests, and their root spans' names, from the probe into a capture. */
final class RequestReader {
  /** Names are read one period late, by when the ring has given up their traces' samples. */
  private static final long PERIOD = TimeUnit.MILLISECONDS.toNanos(500);

  private final RequestLog.Reader log;
  private @Nullable Counts last;
  private long lastAt;
  private long entriesRead;

  RequestReader(RequestLog.Reader log) {
    this.log = log;
  }

  /** At the start of a capture, and of each period. */
  void begin(Collector into) {
    if (last == null) {
      read(into, into.startNanos(), true);
    } else {
      into.requests().count(0, last.begun());
    }
  }

  void tick(Collector into) {
    long now = System.nanoTime();
    if (now - lastAt >= PERIOD) {
      read(into, now, false);
    }
  }

  /** Once all of a capture's or a period's samples have been delivered. */
  void settle(Collector ended) {
    read(ended, ended.endNanos(), true);
  }

  private void read(Collector into, long now, boolean toTheEnd) {
    lastAt = now;
    try {
      Counts counts = log.counts();
      if (last == null) {
        entriesRead = counts.entries();
      } else if (counts.missed() != last.missed()) {
        into.requests().giveUpCounting();
        into.note("Not every trace could be counted, and some lack their root span's name.");
      }
      into.requests().count(now - into.startNanos(), counts.begun());
      long upTo =
          Math.max(entriesRead, toTheEnd || last == null ? counts.entries() : last.entries());
      last = counts;
      if (upTo > entriesRead
          && log.read(
                  entriesRead,
                  upTo,
                  (name, trace) ->
                      into.requests()
                          .name(trace, Objects.requireNonNullElse(name, RootSpans.OTHERS)))
              > 0) {
        into.note("Traces ended so fast that some lack their root span's name.");
      }
      entriesRead = upTo;
    } catch (Unreadable ended) {
      into.requests().giveUpCounting();
    }
  }
}
