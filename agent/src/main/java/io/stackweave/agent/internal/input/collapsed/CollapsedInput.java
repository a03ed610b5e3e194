package io.stackweave.agent.internal.input.collapsed;

import io.stackweave.Event;
import io.stackweave.agent.internal.input.file.Input;
import io.stackweave.agent.internal.input.file.InputKind;
import io.stackweave.agent.internal.input.file.Lines;
import io.stackweave.agent.internal.input.file.Wanted;
import io.stackweave.agent.internal.input.file.Weights;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Collapsed stacks, ours or another profiler's. They tell no event, times, lines or libraries. */
public final class CollapsedInput implements InputKind {
  private static final String ASSUMED =
      "A collapsed file does not tell its event, so it is taken for cpu; --event names another.";
  private static final String MAY_COUNT_SAMPLES =
      "The file's counts are taken as they stand. Without its total option, async-profiler counts"
          + " samples there, and not bytes or time.";

  private static final Pattern COUNT = Pattern.compile("(\\d{1,40})(\\.0{0,2}|\\.0{4,})?");
  private static final Pattern OTHER_NUMBER = Pattern.compile("[-+]?\\d[\\d.,'_eE+-]*");
  private static final Pattern TIME_STAMP = Pattern.compile("\\d\\d:\\d\\d:\\d\\d");
  private static final int MOST_WORDS_OF_A_LONE_FRAME = 3;

  /** So many lines that are no stacks, and more than those that are, end the reading. */
  private static final int MANY_STRAY_LINES = 1000;

  /** The head must have no fewer stacks than other lines, since a log's may end in numbers too. */
  @Override
  public boolean recognises(Input input) throws IOException {
    List<String> lines =
        input.text().lines().map(String::strip).filter(line -> !isComment(line)).toList();
    long stacks = lines.stream().filter(CollapsedInput::looksLikeAStack).count();
    boolean oneLongStack = lines.size() == 1 && lines.get(0).split(";", 101).length > 100;
    return !input.text().contains("\u0000")
        && (oneLongStack || (stacks > 0 && 2 * stacks >= lines.size()));
  }

  @Override
  public List<Recording> read(Input input, Wanted wanted) throws IOException {
    Stacks stacks = new Stacks();
    Weights weights = new Weights(input);
    Lines lines = new Lines(input);
    long read = 0;
    long stray = 0;
    String firstStray = "";
    for (String next = lines.next(); next != null; next = lines.next()) {
      String line = next.strip();
      if (isComment(line)) {
        continue;
      }
      int countAt = lastWordAt(line);
      Matcher count = COUNT.matcher(line).region(countAt, line.length());
      if (countAt > 0 && count.matches() && !hasTimeStamp(line)) {
        long weight =
            new BigInteger(count.group(1)).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
        stacks.add(line.substring(0, countAt).strip(), weights.add(weight));
        read++;
      } else if (line.contains(";") && looksLikeAStack(line)) {
        // 1,234 may be one or a thousand, and to skip it would change the shares.
        throw input.fault(
            "line "
                + lines.number()
                + " is not a collapsed stack, which ends in a space and a whole number: "
                + quote(line)
                + "; mend or remove that line");
      } else if (stray++ == 0) {
        firstStray = "line " + lines.number() + ", " + quote(line);
      } else if (stray > read + MANY_STRAY_LINES) {
        break;
      }
    }
    if (stray > read) {
      throw input.fault("most of its lines are not collapsed stacks, such as " + firstStray);
    }
    List<String> notes = new ArrayList<>();
    Event event = wanted.event().orElse(Event.CPU);
    if (wanted.event().isEmpty()) {
      notes.add(ASSUMED);
    } else if (event.unit() != Event.CPU.unit() && event != Event.SNAPSHOT) {
      notes.add(MAY_COUNT_SAMPLES);
    }
    if (stray > 0) {
      notes.add(input.skipped("lines that are not stacks: " + stray + ", from " + firstStray));
    }
    return List.of(new Recording(header(event, notes), stacks.definitions.build(), stacks.samples));
  }

  /** Whether its event is a guess. */
  public static boolean isAssumed(Recording recording) {
    return recording.header().notes().contains(ASSUMED);
  }

  public static Recording as(Event event, Recording assumed) {
    List<String> notes = new ArrayList<>(assumed.header().notes());
    notes.remove(ASSUMED);
    return new Recording(header(event, notes), assumed.definitions(), assumed.samples());
  }

  private static Header header(Event event, List<String> notes) {
    return new Header(0, new InterruptGenerator(event, 0), 0, 0, 0, -1, "", notes, "", 0, "")
        .withoutTimes();
  }

  private static boolean isComment(String line) {
    return line.isEmpty() || line.startsWith("#");
  }

  private static boolean looksLikeAStack(String line) {
    int countAt = lastWordAt(line);
    return countAt > 0
        && OTHER_NUMBER.matcher(line).region(countAt, line.length()).matches()
        && !hasTimeStamp(line)
        && (line.contains(";")
            || line.startsWith("[gap: ")
            || line.substring(0, countAt).split("\\s+", -1).length
                <= MOST_WORDS_OF_A_LONE_FRAME + 1);
  }

  /** As a line of a log has, before anything that could be a frame's end. */
  private static boolean hasTimeStamp(String line) {
    int firstFrame = line.indexOf(';') < 0 ? line.length() : line.indexOf(';');
    return TIME_STAMP.matcher(line).region(0, Math.min(30, firstFrame)).find();
  }

  private static int lastWordAt(String line) {
    int at = line.length();
    while (at > 0 && !Character.isWhitespace(line.charAt(at - 1))) {
      at--;
    }
    return at;
  }

  private static String quote(String line) {
    return '"' + (line.length() > 60 ? "..." + line.substring(line.length() - 60) : line) + '"';
  }
}
