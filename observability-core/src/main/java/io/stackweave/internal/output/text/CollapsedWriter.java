package io.stackweave.internal.output.text;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import java.io.IOException;
import java.util.List;

/** Writes one line for each distinct stack, heaviest first: {@code root;...;leaf count}. */
public final class CollapsedWriter {
  private CollapsedWriter() {}

  public static void write(Recording recording, boolean threads, Appendable out)
      throws IOException {
    Interner<String> prefixes = new Interner<>();
    int[] prefixOfLocation =
        recording.definitions().locations().stream()
            .map(thread -> threads ? Names.escape(Names.threadFrame(thread), ";") + ";" : "")
            .mapToInt(prefixes::idOf)
            .toArray();
    NameTree tree = new NameTree(recording);
    Tally lines = new Tally();
    for (Sample sample : recording.samples()) {
      lines.add(prefixOfLocation[sample.location()], tree.nodeOf(sample), sample.weight());
    }
    List<String> names = tree.names().stream().map(name -> Names.escape(name, ";")).toList();
    for (int line : lines.heaviestFirst()) {
      out.append(prefixes.values().get(lines.first(line)));
      int[] path = tree.path(lines.second(line));
      for (int i = path.length - 1; i >= 0; i--) {
        out.append(names.get(path[i])).append(i == 0 ? ' ' : ';');
      }
      out.append(Long.toString(lines.weight(line))).append('\n');
    }
  }
}
