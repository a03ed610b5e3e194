package io.stackweave.internal.bridge;

import io.stackweave.Event;
import io.stackweave.internal.output.FormatRequest;
import io.stackweave.internal.output.OutputFormat;
import io.stackweave.internal.output.html.Modules;
import io.stackweave.internal.output.text.Names;
import io.stackweave.internal.output.text.Wording;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Facts about a format, named as in {@code collapsed threads}. An unknown format or option gets an
 * {@link IllegalArgumentException} that lists the known ones.
 */
public final class Formats {
  private Formats() {}

  public static void check(String request) {
    OutputFormat.of(request);
  }

  /** Also refuses what cannot apply to a thread dump, before one is taken. */
  public static void checkForDump(String request) {
    FormatRequest.parse(request).checkFor(Event.SNAPSHOT, Duration.ofDays(1));
  }

  /** A page's JavaScript modules as one script, given the first one's path and their texts. */
  public static String script(String main, UnaryOperator<String> sources) {
    return Modules.join(main, sources);
  }

  /** The media type of the format's bytes. */
  public static String contentType(String request) {
    return OutputFormat.of(request).contentType();
  }

  /** The extension, without its dot, for a file that holds the format's bytes. */
  public static String extension(String request) {
    return OutputFormat.of(request).extension();
  }

  /**
   * A count with its event's unit, such as {@code 12 samples}, {@code 1.2 GB} or {@code 340 ms}.
   */
  public static String amount(Event event, long count) {
    return Wording.amount(event, count);
  }

  /** Every format's name, with its extension. */
  public static Map<String, String> extensions() {
    Map<String, String> extensions = new LinkedHashMap<>();
    for (OutputFormat format : OutputFormat.values()) {
      extensions.put(format.toString(), format.extension());
    }
    return extensions;
  }

  /** Someone else's text as the text formats show it: on one line, with no control character. */
  public static String oneLine(String text) {
    return Names.oneLine(text);
  }
}
