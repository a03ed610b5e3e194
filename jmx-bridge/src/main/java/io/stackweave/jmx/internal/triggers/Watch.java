package io.stackweave.jmx.internal.triggers;

import io.micrometer.core.instrument.Tag;
import io.stackweave.jmx.internal.meters.Poll;
import io.stackweave.jmx.internal.triggers.MeterReader.Reading;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One rule through time. One thread polls it; any thread may read its row. */
final class Watch {
  static final String REASON_PREFIX = "trigger ";

  /** Meters such as http.server.requests appear only with the first request. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final int MAX_SOURCE = 500;

  private final int number;
  private final Rule rule;
  private final MeterReader reader;
  private final Cooldown cooldown;
  private final long createdNanos;
  private volatile RuleRow row;

  private boolean holding;
  private long holdingSinceNanos;
  private @Nullable Reading unanswered;
  private long fired;
  private boolean warned;

  Watch(int number, Rule rule, long nanos) {
    this.number = number;
    this.rule = rule;
    this.reader = new MeterReader(rule);
    this.cooldown = new Cooldown(rule.action().cooldown());
    this.createdNanos = nanos;
    this.row = new RuleRow(number, rule.text(), "starting", Double.NaN, 0, "");
  }

  Rule rule() {
    return rule;
  }

  RuleRow row() {
    return row;
  }

  /** An event of a timer has ended, on any thread. */
  void hear(String timer, long nanos, Supplier<List<Tag>> tags) {
    reader.hear(timer, nanos, tags);
  }

  /** Reads the meter and, if the rule fires and the hourly cap admits it, returns why. */
  Optional<String> poll(Poll poll, LongPredicate hourlyCap) {
    long nanos = poll.nanos();
    Reading reading;
    try {
      reading = reader.read(poll);
    } catch (RuntimeException | LinkageError failure) {
      unreadable(failure, nanos);
      return Optional.empty();
    }
    if (!rule.threshold().passedBy(reading.value())) {
      holding = false;
      unanswered = null;
      show(Double.isNaN(reading.value()) ? "no reading yet" : "watching", reading);
      return Optional.empty();
    }
    if (!holding) {
      holding = true;
      holdingSinceNanos = nanos;
    }
    if (reading.news()) {
      unanswered = reading;
    }
    long held = nanos - holdingSinceNanos;
    if (held < rule.hold().toNanos()) {
      show("past the threshold for " + Duration.ofNanos(held).toSeconds() + "s", reading);
      return Optional.empty();
    }
    Reading cause = unanswered;
    unanswered = null;
    if (cooldown.leftNanos(nanos) > 0) {
      show("cooling down for " + (cooldown.leftNanos(nanos) / 1_000_000_000 + 1) + "s", reading);
    } else if (cause == null) {
      show("waiting for a new maximum", reading);
    } else if (!hourlyCap.test(nanos)) {
      show("held back by triggers.max-per-hour", reading);
    } else {
      cooldown.begin(nanos);
      fired++;
      show("fired", reading);
      return Optional.of(reason(cause));
    }
    return Optional.empty();
  }

  void leaveToAnotherCopy() {
    holding = false;
    row =
        new RuleRow(
            number, rule.text(), "left to another copy of Stackweave", Double.NaN, fired, "");
  }

  private String reason(Reading cause) {
    String source = cause.source();
    return REASON_PREFIX
        + number
        + ": "
        + rule.text()
        + "; it was "
        + rule.threshold().spell(cause.value())
        + (source.isEmpty() || source.length() > MAX_SOURCE ? "" : " for " + source);
  }

  private void unreadable(Throwable failure, long nanos) {
    holding = false;
    unanswered = null;
    String problem =
        failure instanceof IllegalStateException && failure.getMessage() != null
            ? failure.getMessage()
            : "the meter cannot be read: " + failure;
    String state =
        failure instanceof NoMeterYetException ? RuleRow.WAITING : "cannot read its meter";
    row = new RuleRow(number, rule.text(), state, Double.NaN, fired, problem);
    if (!warned && nanos - createdNanos > PATIENCE.toNanos()) {
      warned = true;
      Log.write(Level.WARNING, "The trigger " + row.line());
    }
  }

  private void show(String state, Reading reading) {
    String now =
        Double.isNaN(reading.value()) ? "" : ", now " + rule.threshold().spell(reading.value());
    row = new RuleRow(number, rule.text(), state + now, reading.value(), fired, "");
  }
}
