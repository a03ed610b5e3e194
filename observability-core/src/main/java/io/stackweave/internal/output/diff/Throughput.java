package io.stackweave.internal.output.diff;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Series;
import io.stackweave.internal.output.analysis.Callers;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.waits.Trace;
import io.stackweave.internal.output.waits.WaitSite;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** How many requests a profile saw, or signs that two profiles saw unlike numbers. */
final class Throughput {
  private static final int LEAST_REQUESTS = 10;

  /** Shorter traces often fall between two samples, so that their number cannot be told. */
  private static final int LEAST_INTERVALS_OF_A_TRACE = 3;

  private static final int LEAST_SAMPLES = 20;
  private static final double CHANGED = 1.25;
  private static final double ALIKE = 1.15;

  private Throughput() {}

  /** 0 if that is not known, or they are too few to divide by. */
  static double requestsIn(Recording profile) {
    List<Trace> traces = Trace.allOf(profile);
    Series counted = profile.vitals().series(Counter.REQUESTS);
    double requests = 0;
    if (counted != null && counted.size() > 1 && !traces.isEmpty()) {
      // In a slice, the first and the last count may lie a little inside its ends.
      requests = counted.perSecond() * profile.header().durationNanos() / 1e9;
    } else if (!traces.isEmpty() && profile.header().generator().periodNanos() > 0) {
      long least = LEAST_INTERVALS_OF_A_TRACE * profile.header().generator().periodNanos();
      requests = traces.get(traces.size() * 9 / 10).nanos() >= least ? traces.size() : 0;
    }
    return requests >= LEAST_REQUESTS ? requests : 0;
  }

  /** For sides whose weights are scaled to a second. */
  static Optional<String> warning(Comparison comparison) {
    return byCounts(comparison)
        .or(() -> byWaits(comparison))
        .or(() -> byCalls(comparison))
        .map(
            sign ->
                "The throughput seems to differ: "
                    + sign
                    + ". Time per second follows the number of requests, so a method may have"
                    + " changed only by that.");
  }

  private static Optional<String> byCounts(Comparison comparison) {
    double[] rates =
        Stream.of(comparison.before().recording(), comparison.after().recording())
            .mapToDouble(side -> requestsIn(side) / side.header().durationNanos())
            .toArray();
    return rates[0] > 0 && rates[1] > 0 && apart(rates[1] / rates[0]) > CHANGED
        ? Optional.of("there were " + times(rates[1] / rates[0]) + " as many requests in a second")
        : Optional.empty();
  }

  /** Waits of the same length as before, but more or fewer of them. */
  private static Optional<String> byWaits(Comparison comparison) {
    Map<String, WaitSite> before = new HashMap<>();
    WaitSite.allOf(comparison.before().recording()).forEach(s -> before.putIfAbsent(callOf(s), s));
    for (WaitSite now : WaitSite.allOf(comparison.after().recording())) {
      WaitSite old = before.get(callOf(now));
      if (old != null && isSteady(old, comparison.before()) && isSteady(now, comparison.after())) {
        double rate = rate(now, comparison.after()) / rate(old, comparison.before());
        if (apart(mean(now) / mean(old)) < ALIKE
            && apart(rate) > CHANGED
            && !isChance(old, now, rate)) {
          return Optional.of(
              "%s waits as long as before, but %s as often"
                  .formatted(now.caller().name(), times(rate)));
        }
      }
    }
    return Optional.empty();
  }

  /** Calls that changed by one factor, or one that grew when another shrank. */
  private static Optional<String> byCalls(Comparison comparison) {
    Map<String, long[]> calls = new HashMap<>();
    sum(comparison.before().recording(), 0, calls);
    sum(comparison.after().recording(), 1, calls);
    List<Double> factors = new ArrayList<>();
    boolean shrank = false;
    int steady = 0;
    for (long[] call : calls.values()) {
      double factor =
          call[1] * comparison.after().scale() / (call[0] * comparison.before().scale());
      boolean changed = apart(factor) > CHANGED && !comparison.isNoise(call[0], call[1]);
      shrank |= changed && factor < 1;
      if (Math.min(call[0], call[1]) >= LEAST_SAMPLES * Math.max(1, comparison.before().grain())) {
        steady += apart(factor) > CHANGED ? 0 : 1;
        if (changed) {
          factors.add(factor);
        }
      }
    }
    List<Double> grown = factors.stream().filter(factor -> factor > 1).toList();
    DoubleSummaryStatistics moved =
        (grown.isEmpty() ? factors : grown).stream().mapToDouble(f -> f).summaryStatistics();
    boolean together =
        moved.getCount() > steady && moved.getMax() / moved.getMin() < CHANGED * CHANGED;
    if (together && moved.getCount() > 1) {
      return Optional.of(
          moved.getCount()
              + " of the application's methods all take about "
              + times(moved.getAverage())
              + " as much");
    }
    return together && shrank && !grown.isEmpty()
        ? Optional.of(
            "one method of the application takes "
                + times(grown.get(0))
                + " as much where another takes less")
        : Optional.empty();
  }

  private static void sum(Recording profile, int side, Map<String, long[]> calls) {
    Definitions definitions = profile.definitions();
    Callers callers = new Callers(definitions, Code::isApplication);
    for (Sample sample : profile.samples()) {
      int caller = callers.of(sample.context());
      if (caller != NO_CONTEXT) {
        calls.computeIfAbsent(definitions.frame(caller).name(), first -> new long[2])[side] +=
            sample.weight();
      }
    }
  }

  /** Of waits near the interval, only those that happened to be long are known. */
  private static boolean isSteady(WaitSite site, Comparison.Side side) {
    return site.waits().size() >= LEAST_SAMPLES
        && mean(site)
            >= LEAST_INTERVALS_OF_A_TRACE * side.recording().header().generator().periodNanos();
  }

  private static boolean isChance(WaitSite old, WaitSite now, double rate) {
    double deviation = Math.sqrt(1.0 / old.waits().size() + 1.0 / now.waits().size());
    return Math.log(apart(rate)) < Comparison.NOISE_DEVIATIONS * deviation;
  }

  private static String callOf(WaitSite site) {
    return site.caller().name() + " " + site.callee();
  }

  private static double mean(WaitSite site) {
    return (double) site.totalNanos() / site.waits().size();
  }

  private static double rate(WaitSite site, Comparison.Side side) {
    return (double) site.waits().size() / side.recording().header().durationNanos();
  }

  private static double apart(double factor) {
    return Math.max(factor, 1 / factor);
  }

  private static String times(double factor) {
    return String.format(Locale.ROOT, "%.2f times", factor);
  }
}
