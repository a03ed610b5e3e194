package io.stackweave.jmx.internal.triggers;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.LongTaskTimer;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Takes a rule's figure from all the meters that match it. Used by one thread. */
final class MeterReader {
  /**
   * One reading.
   *
   * @param news false for a maximum that only remembers what an earlier reading showed
   * @param source the meter that holds a maximum, with its tags, or empty
   */
  record Reading(double value, boolean news, String source) {}

  /** One meter's figures, with times in seconds. The first statistic is its usual one. */
  private record Figures(
      List<Statistic> statistics, double level, double count, double total, double max) {}

  private static final List<Statistic> OF_GAUGE = List.of(Statistic.VALUE, Statistic.MAX);
  private static final List<Statistic> OF_COUNTER = List.of(Statistic.RATE, Statistic.COUNT);
  private static final List<Statistic> OF_TIMER =
      List.of(Statistic.MAX, Statistic.MEAN, Statistic.RATE, Statistic.COUNT);
  private static final List<Statistic> OF_FUNCTION_TIMER =
      List.of(Statistic.MEAN, Statistic.RATE, Statistic.COUNT);
  private static final List<Statistic> OF_TASKS = List.of(Statistic.MAX, Statistic.ACTIVE);
  private static final Figures ZERO = new Figures(List.of(), 0, 0, 0, 0);

  private final Rule rule;
  private Map<Meter.Id, Figures> previous = Map.of();
  private long previousNanos;
  private boolean polled;

  MeterReader(Rule rule) {
    this.rule = rule;
  }

  /**
   * Reads the meters.
   *
   * @throws IllegalStateException if none matches, or they cannot give what the rule asks
   */
  Reading read(MeterRegistry registry, long nanos) {
    Map<Meter.Id, Figures> before = previous;
    double seconds = polled ? (nanos - previousNanos) / 1e9 : Double.NaN;
    polled = true;
    previousNanos = nanos;

    Collection<Meter> meters = matching(registry);
    Meter first = meters.iterator().next();
    Map<Meter.Id, Figures> now = new HashMap<>();
    meters.forEach(meter -> now.put(meter.getId(), figures(meter)));
    previous = now;
    Figures kind = Objects.requireNonNull(now.get(first.getId()));
    Statistic statistic = Objects.requireNonNullElse(rule.statistic(), kind.statistics().get(0));
    check(first, kind, statistic);
    if (statistic == Statistic.MAX) {
      return maximum(now, before);
    }

    double level = 0;
    double count = 0;
    double newCount = 0;
    double newTotal = 0;
    for (Map.Entry<Meter.Id, Figures> entry : now.entrySet()) {
      Figures figures = entry.getValue();
      Figures earlier = before.getOrDefault(entry.getKey(), ZERO);
      level += figures.level();
      count += figures.count();
      newCount += Math.max(0, figures.count() - earlier.count());
      newTotal += Math.max(0, figures.total() - earlier.total());
    }
    double value =
        switch (statistic) {
          case COUNT -> count;
          case RATE -> newCount / seconds;
          case MEAN -> Double.isNaN(seconds) || newCount == 0 ? Double.NaN : newTotal / newCount;
          default -> level;
        };
    return new Reading(value, true, "");
  }

  /** A timer's maximum stays up for minutes after one slow event, so only a rise is news. */
  private Reading maximum(Map<Meter.Id, Figures> now, Map<Meter.Id, Figures> before) {
    Reading highest = new Reading(Double.NaN, false, "");
    for (Map.Entry<Meter.Id, Figures> entry : now.entrySet()) {
      Figures figures = entry.getValue();
      boolean news =
          !figures.statistics().equals(OF_TIMER)
              || !rule.threshold().above()
              || (figures.max() > before.getOrDefault(entry.getKey(), ZERO).max()
                  && rule.threshold().passedBy(figures.max()));
      boolean better = news == highest.news() ? !(figures.max() <= highest.value()) : news;
      if (better && !Double.isNaN(figures.max())) {
        highest = new Reading(figures.max(), news, spell(entry.getKey().getTags()));
      }
    }
    return highest;
  }

  private Collection<Meter> matching(MeterRegistry registry) {
    List<Meter> all = registry.getMeters();
    List<Meter> named = all.stream().filter(meter -> isNamed(meter.getId().getName())).toList();
    if (named.isEmpty()) {
      throw new NoMeterYetException(
          "no meter named " + rule.meter() + " has appeared" + similarNames(all));
    }
    List<Meter> tagged = named.stream().filter(meter -> isTagged(meter.getId())).toList();
    if (tagged.isEmpty()) {
      throw new NoMeterYetException(
          "no meter named "
              + rule.meter()
              + " has appeared with these tags; one has "
              + spell(named.get(0).getId().getTags()));
    }
    return tagged;
  }

  private boolean isNamed(String name) {
    return name.equalsIgnoreCase(rule.meter());
  }

  private boolean isTagged(Meter.Id id) {
    return rule.tags().entrySet().stream()
        .allMatch(
            wanted ->
                id.getTags().stream()
                    .anyMatch(
                        tag ->
                            tag.getKey().equalsIgnoreCase(wanted.getKey())
                                && fits(tag.getValue(), wanted.getValue())));
  }

  /** A star at the end stands for any rest. */
  private static boolean fits(String value, String wanted) {
    return wanted.endsWith("*")
        ? value.regionMatches(true, 0, wanted, 0, wanted.length() - 1)
        : value.equalsIgnoreCase(wanted);
  }

  private String similarNames(List<Meter> all) {
    String family = rule.meter().toLowerCase(Locale.ROOT).replaceAll("[._].*", "") + ".";
    String names =
        all.stream()
            .map(meter -> meter.getId().getName())
            .filter(name -> name.startsWith(family))
            .distinct()
            .sorted()
            .limit(8)
            .collect(Collectors.joining(", "));
    return names.isEmpty() ? "" : "; there are " + names;
  }

  private void check(Meter meter, Figures figures, Statistic statistic) {
    if (!figures.statistics().contains(statistic)) {
      throw new IllegalStateException(
          rule.meter() + " has no " + statistic + "; allowed: " + figures.statistics());
    }
    boolean timed =
        meter instanceof Timer
            || meter instanceof FunctionTimer
            || meter instanceof LongTaskTimer
            || meter instanceof TimeGauge;
    String unit = Objects.requireNonNullElse(meter.getId().getBaseUnit(), "");
    boolean time =
        timed
            ? List.of(Statistic.VALUE, Statistic.MAX, Statistic.MEAN).contains(statistic)
            : unit.equals("seconds");
    boolean fits =
        switch (rule.threshold().unit()) {
          case NONE -> true;
          case TIME -> time;
          case SIZE -> !timed && (unit.isEmpty() || unit.equals("bytes"));
        };
    if (!fits) {
      throw new IllegalStateException(
          "the threshold's unit does not fit the "
              + statistic
              + " of "
              + rule.meter()
              + (unit.isEmpty() || timed ? "" : ", which is in " + unit)
              + "; give a plain number");
    }
  }

  private static Figures figures(Meter meter) {
    if (meter instanceof Gauge gauge) {
      double value = gauge instanceof TimeGauge time ? time.value(SECONDS) : gauge.value();
      return new Figures(OF_GAUGE, value, 0, 0, value);
    } else if (meter instanceof Counter counter) {
      return new Figures(OF_COUNTER, 0, counter.count(), 0, 0);
    } else if (meter instanceof FunctionCounter counter) {
      return new Figures(OF_COUNTER, 0, counter.count(), 0, 0);
    } else if (meter instanceof Timer timer) {
      return new Figures(
          OF_TIMER, 0, (double) timer.count(), timer.totalTime(SECONDS), timer.max(SECONDS));
    } else if (meter instanceof DistributionSummary summary) {
      return new Figures(
          OF_TIMER, 0, (double) summary.count(), summary.totalAmount(), summary.max());
    } else if (meter instanceof FunctionTimer timer) {
      return new Figures(OF_FUNCTION_TIMER, 0, timer.count(), timer.totalTime(SECONDS), 0);
    } else if (meter instanceof LongTaskTimer tasks) {
      return new Figures(OF_TASKS, tasks.activeTasks(), 0, 0, tasks.max(SECONDS));
    }
    var measurements = meter.measure().iterator();
    double value = measurements.hasNext() ? measurements.next().getValue() : Double.NaN;
    return new Figures(OF_GAUGE, value, 0, 0, value);
  }

  private static String spell(List<Tag> tags) {
    return tags.isEmpty()
        ? ""
        : tags.stream()
            .map(tag -> tag.getKey() + "=" + tag.getValue())
            .collect(Collectors.joining(",", "{", "}"));
  }
}
