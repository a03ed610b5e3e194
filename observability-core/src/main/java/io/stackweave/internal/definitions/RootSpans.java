package io.stackweave.internal.definitions;

import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The names of the root spans of a profile's traces, which for a server are its endpoints. They are
 * kept in {@link Header#properties()}: each has the low halves of some trace ids, a space, and a
 * name.
 *
 * @param names by the low half of a trace's id
 */
public record RootSpans(Map<Long, String> names) {
  /** Stands for the names beyond a bound. */
  public static final String OTHERS = "(other spans)";

  private static final String PREFIX = "root-span.";
  private static final int DIGITS = 16;
  private static final int IDS_PER_PROPERTY = 1_000;
  private static final Pattern IDS = Pattern.compile("[0-9a-f]++");

  public static RootSpans of(Header header) {
    Map<Long, String> names = new HashMap<>();
    header
        .properties()
        .forEach(
            (key, value) -> {
              String[] parts = key.startsWith(PREFIX) ? value.split(" ", 2) : new String[0];
              if (parts.length == 2 && IDS.matcher(parts[0]).matches()) {
                for (int at = 0; at + DIGITS <= parts[0].length(); at += DIGITS) {
                  names.put(HexFormat.fromHexDigitsToLong(parts[0], at, at + DIGITS), parts[1]);
                }
              }
            });
    return new RootSpans(names);
  }

  /** Empty if it is not known. */
  public String nameOf(SpanLink span) {
    return names.getOrDefault(span.traceLow(), "");
  }

  public String nameOf(Sample sample) {
    SpanLink span = sample.span();
    return span == null ? "" : nameOf(span);
  }

  /** The weight under each name, the heaviest first. */
  public Map<String, Long> weightsIn(Recording recording) {
    Map<String, Long> weights = new TreeMap<>();
    if (!names.isEmpty()) {
      recording
          .samples()
          .forEach(sample -> weights.merge(nameOf(sample), sample.weight(), Long::sum));
      weights.remove("");
    }
    Map<String, Long> ranked = new LinkedHashMap<>();
    weights.entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .forEachOrdered(name -> ranked.put(name.getKey(), name.getValue()));
    return ranked;
  }

  /** Those of these samples' traces. */
  public RootSpans usedBy(Samples samples) {
    Map<Long, String> used = new HashMap<>();
    for (int index = 0; !names.isEmpty() && index < samples.size(); index++) {
      SpanLink span = samples.get(index).span();
      if (span != null && !nameOf(span).isEmpty()) {
        used.put(span.traceLow(), nameOf(span));
      }
    }
    return new RootSpans(used);
  }

  /** A header's properties, with these names in the place of any that they have. */
  public Map<String, String> replaceIn(Map<String, String> properties) {
    Map<String, String> all = new HashMap<>(properties);
    all.keySet().removeIf(key -> key.startsWith(PREFIX));
    Map<String, StringBuilder> ids = new TreeMap<>();
    new TreeMap<>(names)
        .forEach(
            (trace, name) ->
                ids.computeIfAbsent(name, first -> new StringBuilder())
                    .append(HexFormat.of().toHexDigits(trace)));
    int count = 0;
    for (Map.Entry<String, StringBuilder> name : ids.entrySet()) {
      StringBuilder text = name.getValue();
      for (int at = 0; at < text.length(); at += DIGITS * IDS_PER_PROPERTY) {
        int end = Math.min(text.length(), at + DIGITS * IDS_PER_PROPERTY);
        all.put(PREFIX + ++count, text.substring(at, end) + " " + name.getKey());
      }
    }
    return all;
  }
}
