package io.stackweave.jmx.internal.triggers;

import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.LongTaskTimer;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import io.stackweave.jmx.internal.meters.Figures;
import io.stackweave.jmx.internal.meters.Poll;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes a rule's figure from all the meters that match it. One thread reads. */
final class MeterReader {
  /**
   * One reading.
   *
   * @param news false for a maximum that only remembers what an earlier reading showed
   * @param source the meter that holds a maximum, with its tags, or empty
   */
  record Reading(double value, boolean news, String source) {}

  private static final Figures ZERO = new Figures(Figures.Kind.GAUGE, 0, 0, 0, 0, null);

  private final Rule rule;
  private Map<Meter.Id, Figures> previous = Map.of();
  private long previousNanos;
  private boolean polled;

  /** The slowest event past the threshold that was reported since the last reading. */
  private final AtomicReference<@Nullable Reading> heard = new AtomicReference<>();

  MeterReader(Rule rule) {
    this.rule = rule;
  }

  /** For any thread. */
  void hear(String timer, long nanos, Supplier<List<Tag>> tags) {
    double seconds = nanos / 1e9;
    if (rule.threshold().above() && rule.threshold().passedBy(seconds) && isNamed(timer)) {
      List<Tag> all = tags.get();
      if (isTagged(all)) {
        Reading event = new Reading(seconds, true, spell(all));
        heard.updateAndGet(old -> old == null || old.value() < seconds ? event : old);
      }
    }
  }

  /**
   * Reads the meters.
   *
   * @throws IllegalStateException if none matches, or they cannot give what the rule asks
   */
  Reading read(Poll poll) {
    Reading event = heard.getAndSet(null);
    Map<Meter.Id, Figures> before = previous;
    double seconds = polled ? (poll.nanos() - previousNanos) / 1e9 : Double.NaN;
    polled = true;
    previousNanos = poll.nanos();

    Collection<Meter> meters = matching(poll.meters());
    Meter first = meters.iterator().next();
    Map<Meter.Id, Figures> now = new HashMap<>();
    meters.forEach(meter -> now.put(meter.getId(), poll.figures(meter)));
    previous = now;
    List<Statistic> allowed = Statistic.of(poll.figures(first).kind());
    Statistic statistic = Objects.requireNonNullElse(rule.statistic(), allowed.get(0));
    check(first, allowed, statistic);
    if (statistic == Statistic.MAX) {
      Reading shown = maximum(now, before);
      return shown.news() || event == null ? shown : event;
    }

    double level = 0;
    double count = 0;
    double eventsPerSecond = 0;
    double totalPerSecond = 0;
    for (Map.Entry<Meter.Id, Figures> entry : now.entrySet()) {
      Figures figures = entry.getValue();
      Figures earlier = before.getOrDefault(entry.getKey(), ZERO);
      Figures.Step step = figures.step();
      level += figures.level();
      count += figures.count();
      if (step == null) {
        eventsPerSecond += Math.max(0, figures.count() - earlier.count()) / seconds;
        totalPerSecond += Math.max(0, figures.total() - earlier.total()) / seconds;
      } else {
        eventsPerSecond += step.count() / step.seconds();
        totalPerSecond += step.total() / step.seconds();
      }
    }
    double value =
        switch (statistic) {
          case COUNT -> count;
          case RATE -> eventsPerSecond;
          case MEAN -> eventsPerSecond == 0 ? Double.NaN : totalPerSecond / eventsPerSecond;
          default -> level;
        };
    return new Reading(value, true, "");
  }

  private Reading maximum(Map<Meter.Id, Figures> now, Map<Meter.Id, Figures> before) {
    Reading highest = new Reading(Double.NaN, false, "");
    for (Map.Entry<Meter.Id, Figures> entry : now.entrySet()) {
      Figures figures = entry.getValue();
      double max = figures.max();
      boolean news = figures.kind() != Figures.Kind.TIMER || !rule.threshold().above();
      if (!news && rule.threshold().passedBy(max)) {
        // A timer's maximum stays up for minutes after one slow event. Another shows as a rise,
        // or in the mean of the new events.
        Figures earlier = before.getOrDefault(entry.getKey(), ZERO);
        double events = figures.count() - earlier.count();
        double mean = (figures.total() - earlier.total()) / events;
        news = max > earlier.max();
        if (!news && figures.step() == null && events > 0 && rule.threshold().passedBy(mean)) {
          news = true;
          max = mean;
        }
      }
      boolean better = news == highest.news() ? !(max <= highest.value()) : news;
      if (better && !Double.isNaN(max)) {
        highest = new Reading(max, news, spell(entry.getKey().getTags()));
      }
    }
    return highest;
  }

  private Collection<Meter> matching(List<Meter> all) {
    List<Meter> named = all.stream().filter(meter -> isNamed(meter.getId().getName())).toList();
    if (named.isEmpty()) {
      throw new NoMeterYetException(
          "no meter named " + rule.meter() + " has appeared" + similarNames(all));
    }
    List<Meter> tagged = named.stream().filter(meter -> isTagged(meter.getId().getTags())).toList();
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

  private boolean isTagged(List<Tag> tags) {
    return rule.tags().entrySet().stream()
        .allMatch(
            wanted ->
                tags.stream()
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

  private void check(Meter meter, List<Statistic> allowed, Statistic statistic) {
    if (!allowed.contains(statistic)) {
      throw new IllegalStateException(
          rule.meter() + " has no " + statistic + "; allowed: " + allowed);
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

  private static String spell(List<Tag> tags) {
    return tags.isEmpty()
        ? ""
        : tags.stream()
            .map(tag -> tag.getKey() + "=" + tag.getValue())
            .collect(Collectors.joining(",", "{", "}"));
  }
}
