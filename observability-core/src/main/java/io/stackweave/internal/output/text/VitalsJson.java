package io.stackweave.internal.output.text;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.definitions.vitals.Series;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The members {@code marks} and {@code counters} of the JSON format and of the explorer's data. */
public final class VitalsJson {
  private VitalsJson() {}

  /** Appends them to an object that has members already. Times count from the capture's start. */
  public static void write(Recording recording, Appendable out) throws IOException {
    if (recording.vitals().isEmpty()) {
      return;
    }
    long start = recording.header().startNanos();
    out.append(",\"marks\":[");
    String separator = "";
    for (Mark mark : recording.vitals().marks()) {
      out.append(separator).append("{\"kind\":\"" + mark.kind() + '"');
      out.append(",\"startMillis\":" + millis(mark.startNanos() - start));
      out.append(",\"durationMillis\":" + millis(mark.durationNanos()));
      if (mark.count() != 1) {
        out.append(",\"count\":" + mark.count());
      }
      if (mark.spanNanos() != mark.durationNanos()) {
        out.append(",\"spanMillis\":" + millis(mark.spanNanos()));
      }
      if (mark.reachNanos() != 0) {
        out.append(",\"reachMillis\":" + millis(mark.reachNanos()));
      }
      out.append(",\"detail\":" + Names.json(mark.detail()) + "}");
      separator = ",";
    }
    out.append("],\"counters\":{");
    separator = "";
    for (Map.Entry<Counter, Series> entry : recording.vitals().counters().entrySet()) {
      Series series = entry.getValue();
      List<Integer> points = IntStream.range(0, series.size()).boxed().toList();
      JsonObject json =
          new JsonObject()
              .put("unit", entry.getKey().scale().toString())
              .putArray(
                  "atMillis",
                  points.stream().map(i -> millis(series.timeNanos(i) - start)).toList())
              .putArray("values", points.stream().map(series::value).toList());
      out.append(separator).append("\"" + entry.getKey() + "\":" + json);
      separator = ",";
    }
    out.append('}');
  }

  private static String millis(long nanos) {
    return BigDecimal.valueOf(nanos, 6).stripTrailingZeros().toPlainString();
  }
}
