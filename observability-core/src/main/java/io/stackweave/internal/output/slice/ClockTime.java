package io.stackweave.internal.output.slice;

import io.stackweave.internal.definitions.Header;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An end of a range as a log has it: {@code 09:48}, {@code 09:48:00.250}, {@code 09:48:00Z} or
 * {@code 2026-01-31T09:48:00+01:00}. With no zone, it is in this machine's.
 *
 * @param date null for the day on which it lies nearest to the capture
 */
public record ClockTime(String text, @Nullable LocalDate date, LocalTime time, ZoneId zone) {
  private static final Pattern FORM =
      Pattern.compile(
          "(?i)(?:(\\d{4}-\\d\\d-\\d\\d)[T ])?(\\d{1,2})(:\\d\\d(?::\\d\\d(?:[.,]\\d{1,9})?)?)"
              + "(Z|[-+]\\d\\d(?::?\\d\\d)?)?");

  /** Null for text with no colon, which is a duration if it is anything. */
  static @Nullable ClockTime parse(String option, String text) {
    if (!text.contains(":")) {
      return null;
    }
    Matcher parts = FORM.matcher(text.strip());
    try {
      if (parts.matches()) {
        String hour = (parts.group(2).length() == 1 ? "0" : "") + parts.group(2);
        return new ClockTime(
            text.strip(),
            parts.group(1) == null ? null : LocalDate.parse(parts.group(1)),
            LocalTime.parse(hour + parts.group(3).replace(',', '.')),
            parts.group(4) == null
                ? ZoneId.systemDefault()
                : ZoneOffset.of(parts.group(4).toUpperCase(Locale.ROOT)));
      }
    } catch (DateTimeException noSuchTime) {
      // The cure is the same.
    }
    throw new IllegalArgumentException(
        option
            + " is \""
            + text
            + "\", which is no time; give one such as 5s, 09:48:00 or 09:48:00Z");
  }

  /** How long after a capture's start it is; negative if it is before. */
  long since(Header header) {
    if (header.startNanos() == 0) {
      throw new IllegalArgumentException(
          "The capture does not tell when it began, so "
              + text
              + " has no place in it; give a time such as 5s");
    }
    Instant start = Instant.EPOCH.plusNanos(header.startNanos());
    Instant middle = start.plusNanos(header.durationNanos() / 2);
    Instant meant =
        (date != null
                ? Stream.of(date)
                : Stream.of(-1, 0, 1).map(days -> LocalDate.ofInstant(middle, zone).plusDays(days)))
            .map(day -> ZonedDateTime.of(day, time, zone))
            // In the hour that the clocks repeat, a time comes twice.
            .flatMap(at -> Stream.of(at, at.withLaterOffsetAtOverlap()))
            .map(ZonedDateTime::toInstant)
            .min(Comparator.comparing(at -> Duration.between(middle, at).abs()))
            .orElseThrow();
    return TimeUnit.NANOSECONDS.convert(Duration.between(start, meant));
  }

  /** When a capture ran, on this clock. */
  String describe(Header header) {
    ZonedDateTime start = Instant.EPOCH.plusNanos(header.startNanos()).atZone(zone);
    return start.format(DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT))
        + " to "
        + start
            .plusNanos(header.durationNanos())
            .format(DateTimeFormatter.ofPattern("HH:mm:ss XXX", Locale.ROOT));
  }
}
