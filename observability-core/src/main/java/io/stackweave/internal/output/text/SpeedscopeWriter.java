package io.stackweave.internal.output.text;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.Unit;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.analysis.Interner;
import io.stackweave.internal.output.analysis.Tally;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Writes speedscope's JSON: a sampled profile for each thread, in order of time, heaviest first.
 */
public final class SpeedscopeWriter {
  private record Function(String name, String file) {}

  private final Recording recording;
  private final Appendable out;
  private final Interner<Function> functions = new Interner<>();
  private final int[] functionOfFrame;
  private int[] stack = new int[256];

  private SpeedscopeWriter(Recording recording, Appendable out) {
    this.recording = recording;
    this.out = out;
    functionOfFrame =
        recording.definitions().frames().stream()
            .mapToInt(frame -> functions.idOf(new Function(frame.name(), fileOf(frame))))
            .toArray();
  }

  public static void write(Recording recording, Appendable out) throws IOException {
    SpeedscopeWriter writer = new SpeedscopeWriter(recording, out);
    List<String> title = new ArrayList<>(List.of(Wording.title(recording.header())));
    title.addAll(Wording.facts(recording));
    title.addAll(Wording.remarks(recording));
    out.append(
        new JsonObject()
            .put("$schema", "https://www.speedscope.app/file-format-schema.json")
            .put("exporter", "Stackweave")
            .put("name", String.join("; ", title))
            .put("activeProfileIndex", 0)
            .unclosed());
    writer.frames();
    writer.profiles();
    out.append("}\n");
  }

  private static String fileOf(Frame frame) {
    return frame.source().file().isEmpty() ? Code.module(frame) : frame.source().file();
  }

  private void frames() throws IOException {
    out.append(",\n\"shared\":{\"frames\":[");
    String separator = "\n";
    for (Function function : functions.values()) {
      JsonObject json = new JsonObject().put("name", function.name());
      if (!function.file().isEmpty()) {
        json.put("file", function.file());
      }
      out.append(separator).append(json.toString());
      separator = ",\n";
    }
    out.append("]}");
  }

  private void profiles() throws IOException {
    Interner<String> rows = new Interner<>();
    int[] rowOf =
        recording.definitions().locations().stream()
            .mapToInt(thread -> rows.idOf(Names.threadFrame(thread)))
            .toArray();
    Samples samples = recording.samples();
    long[] totals = new long[rows.values().size()];
    // Each row's samples form a chain, from its first to -1.
    int[] first = new int[totals.length];
    int[] next = new int[samples.size()];
    Arrays.fill(first, -1);
    for (int index = next.length - 1; index >= 0; index--) {
      Sample sample = samples.get(index);
      int row = rowOf[sample.location()];
      totals[row] += sample.weight();
      next[index] = first[row];
      first[row] = index;
    }
    out.append(",\n\"profiles\":[");
    String separator = "\n";
    for (int row : Tally.heaviestFirst(totals.length, id -> totals[id])) {
      String name = rows.values().get(row);
      out.append(separator);
      profile(name.substring(1, name.length() - 1), totals[row], first[row], next);
      separator = ",\n";
    }
    out.append("]");
  }

  private void profile(String name, long total, int first, int[] next) throws IOException {
    InterruptGenerator generator = recording.header().generator();
    long scale = Math.max(1, generator.periodNanos());
    String countsOrBytes = generator.unit() == Unit.BYTES ? "bytes" : "none";
    out.append(
        new JsonObject()
            .put("type", "sampled")
            .put("name", name)
            .put("unit", generator.periodNanos() > 0 ? "nanoseconds" : countsOrBytes)
            .put("startValue", 0)
            .put("endValue", total * scale)
            .unclosed());
    out.append(",\"samples\":[");
    for (int index = first; index >= 0; index = next[index]) {
      out.append(index == first ? "\n[" : ",\n[");
      rootFirst(recording.samples().get(index).context());
      out.append(']');
    }
    out.append("],\n\"weights\":[");
    for (int index = first; index >= 0; index = next[index]) {
      long weight = recording.samples().get(index).weight();
      out.append(index == first ? "" : ",").append(Long.toString(weight * scale));
    }
    out.append("]}");
  }

  private void rootFirst(int leaf) throws IOException {
    Definitions definitions = recording.definitions();
    int depth = 0;
    for (int at = leaf; at != NO_CONTEXT; at = definitions.parent(at)) {
      if (depth == stack.length) {
        stack = Arrays.copyOf(stack, 2 * depth);
      }
      stack[depth++] = functionOfFrame[definitions.frameId(at)];
    }
    StringBuilder text = new StringBuilder(4 * depth);
    while (depth > 0) {
      text.append(stack[--depth]).append(depth > 0 ? "," : "");
    }
    out.append(text);
  }
}
