package io.stackweave.agent.internal.input.json;

import static io.stackweave.agent.internal.input.file.Json.array;
import static io.stackweave.agent.internal.input.file.Json.number;
import static io.stackweave.agent.internal.input.file.Json.object;
import static io.stackweave.agent.internal.input.file.Json.text;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.definitions.vitals.Vitals;
import org.jspecify.annotations.Nullable;

/** The marks and counters of Stackweave's JSON. Those of later releases are skipped. */
final class VitalsInput {
  private VitalsInput() {}

  static Vitals read(JsonObject top, long start) {
    Vitals.Builder vitals = new Vitals.Builder();
    for (JsonElement element : array(top, "marks")) {
      JsonObject mark = element.getAsJsonObject();
      Mark.Kind kind = Mark.Kind.named(text(mark, "kind"));
      if (kind != null) {
        long duration = nanos(mark.get("durationMillis"));
        vitals.mark(
            new Mark(
                kind,
                start + nanos(mark.get("startMillis")),
                mark.has("spanMillis") ? nanos(mark.get("spanMillis")) : duration,
                duration,
                number(mark, "count", 1),
                nanos(mark.get("reachMillis")),
                text(mark, "detail")));
      }
    }
    for (Counter counter : Counter.values()) {
      JsonObject series = object(object(top, "counters"), counter.toString());
      JsonArray times = array(series, "atMillis");
      JsonArray values = array(series, "values");
      if (times.size() != values.size()) {
        throw new IllegalArgumentException("the counter " + counter + " lacks times or values");
      }
      for (int i = 0; i < times.size(); i++) {
        vitals.add(counter, start + nanos(times.get(i)), values.get(i).getAsLong());
      }
    }
    return vitals.build();
  }

  private static long nanos(@Nullable JsonElement millis) {
    return millis == null ? 0 : Math.round(millis.getAsDouble() * 1e6);
  }
}
