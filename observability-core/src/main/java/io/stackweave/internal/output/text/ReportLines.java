package io.stackweave.internal.output.text;

import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** The lines that the sections of a profile's report are made of. */
final class ReportLines {
  /** How far a row's text is from the margin. */
  static final int INDENT = 19;

  private final InterruptGenerator generator;
  private final long total;
  private final Appendable out;

  ReportLines(Recording recording, Appendable out) {
    this.generator = recording.header().generator();
    this.total = recording.samples().totalWeight();
    this.out = out;
  }

  long total() {
    return total;
  }

  void line(String text) throws IOException {
    out.append(Names.oneLine(text)).append('\n');
  }

  void heading(String title) throws IOException {
    line("");
    line(title);
  }

  /** Says how many rows there would be, if some are left out. */
  void heading(String title, int limit, int count) throws IOException {
    heading(titleOf(title, limit, count));
  }

  static String titleOf(String title, int limit, int count) {
    return title + (count > limit ? String.format(Locale.ROOT, " (%d of %,d)", limit, count) : "");
  }

  void row(long weight, String text) throws IOException {
    String amount =
        Wording.measure(generator, weight).replaceFirst(" (sample|event|thread|descriptor)s?$", "");
    line(String.format(Locale.ROOT, "%9s %7s  %s", amount, share(weight), text));
  }

  /** Text under a row's own. */
  void more(String text) throws IOException {
    line(" ".repeat(INDENT) + text);
  }

  String share(long weight) {
    return Wording.share(weight, total);
  }

  /** A section of the heaviest few, or nothing if there are none. */
  <T> void ranking(String title, int limit, Map<T, Long> weights, Function<T, String> label)
      throws IOException {
    if (weights.isEmpty()) {
      return;
    }
    heading(title, limit, weights.size());
    Comparator<Map.Entry<T, Long>> heaviestFirst = Map.Entry.<T, Long>comparingByValue().reversed();
    for (var entry : weights.entrySet().stream().sorted(heaviestFirst).limit(limit).toList()) {
      row(entry.getValue(), label.apply(entry.getKey()));
    }
  }
}
