package io.stackweave.agent.internal.input.dump;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The few lines before a dump, which may tell its process and its time. */
final class Preamble {
  private static final int LINES = 8;
  private static final int LOCAL_LENGTH = "2026-01-31T12:00:00".length();

  /** jstack's has no zone. A log's prefix is not yet known here, and may come before it. */
  private static final Pattern LOCAL_TIME =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d) (\\d\\d:\\d\\d:\\d\\d)$");

  private static final Pattern INSTANT = Pattern.compile("\\d{4}-\\d\\d-\\d\\dT[\\d:.]+Z");
  private static final Pattern PID = Pattern.compile("(\\d{1,9}):?");
  private static final Pattern VM = Pattern.compile("(.*) \\(([^ )]+).*");

  private final Deque<String> lines = new ArrayDeque<>();

  /** From the line {@code Full thread dump}, as in {@code OpenJDK 64-Bit Server VM 17.0.9+9}. */
  static String vmOf(String heading) {
    String text = heading.substring(LogLines.DUMP_BEGINS.length()).replaceFirst(":$", "");
    Matcher parts = VM.matcher(text);
    return parts.matches() ? parts.group(1) + " " + parts.group(2) : text;
  }

  /** Since the epoch; 0 for text that is no time of our era. */
  static long nanosOf(String time) {
    try {
      Instant instant =
          time.length() == LOCAL_LENGTH
              ? LocalDateTime.parse(time).atZone(ZoneId.systemDefault()).toInstant()
              : Instant.parse(time);
      return Math.max(0, Duration.between(Instant.EPOCH, instant).toNanos());
    } catch (DateTimeException | ArithmeticException none) {
      return 0;
    }
  }

  void add(String line) {
    if (lines.size() == LINES) {
      lines.removeFirst();
    }
    lines.addLast(line);
  }

  void clear() {
    lines.clear();
  }

  boolean isOfPlainDump() {
    return lines.stream().anyMatch(line -> INSTANT.matcher(line).matches());
  }

  /** The process id stands on the line before the time, and a plain dump's JDK after it. */
  void describe(SavedDump dump) {
    String before = "";
    for (String line : lines) {
      Matcher local = LOCAL_TIME.matcher(line);
      boolean isLocal = local.find();
      if (isLocal || INSTANT.matcher(line).matches()) {
        dump.timeNanos = nanosOf(isLocal ? local.group(1) + "T" + local.group(2) : line);
        Matcher pid = PID.matcher(before);
        boolean told = pid.matches() && isLocal == before.endsWith(":");
        dump.pid = told ? Long.parseLong(pid.group(1)) : 0;
      } else if (INSTANT.matcher(before).matches()) {
        dump.vm = "Java VM " + line;
      }
      before = line;
    }
    clear();
  }
}
