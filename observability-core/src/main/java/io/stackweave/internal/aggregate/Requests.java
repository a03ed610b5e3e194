package io.stackweave.internal.aggregate;

import io.stackweave.internal.definitions.RootSpans;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Series;
import io.stackweave.internal.definitions.vitals.Vitals;
import java.util.HashMap;
import java.util.Map;

/** What one capture knows of requests: how many began, and the root spans of those with samples. */
public final class Requests {
  private static final int BYTES_PER_TRACE = 96;

  /** A trace has an empty name until its root span has ended. */
  private final Map<Long, String> names = new HashMap<>();

  private final Vitals.Builder counts = new Vitals.Builder();
  private boolean countsAll = true;

  /** Returns false if the trace is new, and finds no room. */
  boolean sampled(long traceLow, long limitBytes) {
    if (bytes() < limitBytes) {
      names.putIfAbsent(traceLow, "");
    }
    return names.containsKey(traceLow);
  }

  public void name(long traceLow, String rootSpan) {
    names.replace(traceLow, rootSpan);
  }

  /** Says how many traces had begun by a time since the capture's start. */
  public void count(long nanos, long begun) {
    counts.add(Counter.REQUESTS, nanos, begun);
  }

  /** A count that is too low would make each request look dearer. */
  public void giveUpCounting() {
    countsAll = false;
  }

  long bytes() {
    return (long) BYTES_PER_TRACE * names.size();
  }

  RootSpans rootSpans() {
    names.values().removeIf(String::isEmpty);
    return new RootSpans(names);
  }

  /** The count, if any trace began. */
  Vitals vitals(long epochNanos) {
    Series series = counts.build().series(Counter.REQUESTS);
    if (series == null || series.increase() == 0 || !countsAll) {
      return Vitals.NONE;
    }
    Vitals.Builder all = new Vitals.Builder();
    for (int i = 0; i < series.size(); i++) {
      all.add(Counter.REQUESTS, epochNanos + series.timeNanos(i), series.value(i));
    }
    return all.build();
  }
}
