package io.stackweave.internal.output.text;

import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.util.List;

/** Writes one line for each distinct stack, heaviest first: {@code root;...;leaf count}. */
public final class CollapsedWriter {
  private CollapsedWriter() {}

  public static void write(Recording recording, boolean threads, Appendable out)
      throws IOException {
    NameTree tree = new NameTree(recording, threads);
    List<String> names = tree.names().stream().map(name -> Names.escape(name, ";")).toList();
    for (int leaf : tree.leaves()) {
      int[] path = tree.path(leaf);
      for (int i = path.length - 1; i >= 0; i--) {
        out.append(names.get(path[i])).append(i == 0 ? ' ' : ';');
      }
      out.append(Long.toString(tree.self(leaf))).append('\n');
    }
  }
}
