package io.stackweave.internal.output.otf2;

import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.definitions.vitals.Series;
import io.stackweave.internal.definitions.vitals.Vitals;
import java.io.IOException;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Vital signs as properties of the process, which earlier readers skip. Times are nanoseconds from
 * the capture's start. A mark reads "kind start span duration count reach detail". A counter has
 * pairs of a time and a value, each as the difference from the one before.
 */
final class VitalsProperties {
  private static final int MARK_FIELDS = 7;

  private VitalsProperties() {}

  static void write(Vitals vitals, long start, DefinitionEncoder.Properties process)
      throws IOException {
    int index = 0;
    for (Mark mark : vitals.marks()) {
      StringJoiner text = new StringJoiner(" ").add(mark.kind().toString());
      LongStream.of(
              mark.startNanos() - start,
              mark.spanNanos(),
              mark.durationNanos(),
              mark.count(),
              mark.reachNanos())
          .forEach(number -> text.add(Long.toString(number)));
      process.put(Schema.MARK + index++, text.add(mark.detail()).toString());
    }
    for (Map.Entry<Counter, Series> entry : vitals.counters().entrySet()) {
      Series series = entry.getValue();
      StringJoiner text = new StringJoiner(" ");
      for (int i = 0; i < series.size(); i++) {
        text.add(Long.toString(series.timeNanos(i) - (i == 0 ? start : series.timeNanos(i - 1))));
        text.add(Long.toString(series.value(i) - (i == 0 ? 0 : series.value(i - 1))));
      }
      process.put(Schema.COUNTER + entry.getKey(), text.toString());
    }
  }

  /** Skips the kinds and counters of later releases. */
  static Vitals read(PropertySet process, long start, ChunkReader in) throws IOException {
    Vitals.Builder vitals = new Vitals.Builder();
    try {
      for (int index = 0; process.has(Schema.MARK + index); index++) {
        String[] words = process.text(Schema.MARK + index).split(" ", MARK_FIELDS);
        Mark.Kind kind = Mark.Kind.named(words[0]);
        if (kind != null) {
          long[] n = Stream.of(words).skip(1).limit(5).mapToLong(Long::parseLong).toArray();
          vitals.mark(new Mark(kind, start + n[0], n[1], n[2], n[3], n[4], words[6]));
        }
      }
      for (Counter counter : Counter.values()) {
        if (process.has(Schema.COUNTER + counter)) {
          String[] words = process.text(Schema.COUNTER + counter).split(" ", -1);
          long time = start;
          long value = 0;
          for (int i = 0; i < words.length; i += 2) {
            time += Long.parseLong(words[i]);
            value += Long.parseLong(words[i + 1]);
            vitals.add(counter, time, value);
          }
        }
      }
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw in.fault("a mark or a counter is damaged");
    }
    return vitals.build();
  }
}
