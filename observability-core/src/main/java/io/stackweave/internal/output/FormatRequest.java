package io.stackweave.internal.output;

import static java.util.stream.Collectors.joining;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A format with its options.
 *
 * @param traceId the trace to keep, or empty for all samples
 */
public record FormatRequest(OutputFormat format, Set<String> options, String traceId) {
  private static final int MAX_LENGTH = 256;
  private static final String TRACE = "trace=";
  private static final String HOLDERS = "holders";
  private static final Pattern SEPARATOR = Pattern.compile("[\\s,]+");

  /** Reads text such as {@code collapsed threads trace=ID}, in any letter case. */
  public static FormatRequest parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "The format has " + text.length() + " characters; allowed: up to " + MAX_LENGTH);
    }
    List<String> words =
        SEPARATOR
            .splitAsStream(text.strip().toLowerCase(Locale.ROOT).replaceAll("\\s*=\\s*", "="))
            .filter(word -> !word.isEmpty())
            .toList();
    OutputFormat format = named(words.isEmpty() ? "" : words.get(0));
    Set<String> options = new HashSet<>();
    String traceId = "";
    for (String word : words.subList(1, words.size())) {
      if (word.startsWith(TRACE)) {
        if (!traceId.isEmpty()) {
          throw new IllegalArgumentException("The option trace is given twice; give it once");
        }
        traceId = TraceFilter.checked(word.substring(TRACE.length()));
      } else if (format.options().contains(word) || word.equals(HOLDERS)) {
        options.add(word);
      } else {
        String allowed =
            Stream.concat(format.options().stream(), Stream.of(TRACE + "ID", HOLDERS))
                .collect(joining(", "));
        throw new IllegalArgumentException(
            "Unknown option \"" + word + "\" for " + format + "; allowed: " + allowed);
      }
    }
    return new FormatRequest(format, Set.copyOf(options), traceId);
  }

  boolean has(String option) {
    return options.contains(option);
  }

  Recording select(Recording recording) {
    Recording side = side(recording);
    return traceId.isEmpty() ? side : TraceFilter.apply(side, traceId);
  }

  /** An archive that can be read again keeps both sides of a lock profile. */
  private Recording side(Recording recording) {
    Event event = recording.header().event();
    if (has(HOLDERS)) {
      if (event != Event.LOCK) {
        throw new IllegalArgumentException(
            "The option holders is for a lock profile, and this is " + event + "; leave it out");
      }
      return recording.holders();
    }
    boolean lossless = format == OutputFormat.OTF2 && !has("enter-leave");
    return lossless || recording.showsHolders() ? recording : recording.waiters();
  }

  private static OutputFormat named(String name) {
    for (OutputFormat format : OutputFormat.values()) {
      if (format.toString().equals(name)) {
        return format;
      }
    }
    String allowed = Stream.of(OutputFormat.values()).map(String::valueOf).collect(joining(", "));
    throw new IllegalArgumentException("Unknown format \"" + name + "\"; allowed: " + allowed);
  }
}
