package io.stackweave.internal.output.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** Writes one line for each distinct stack, heaviest first: {@code root;...;leaf count}. */
public final class CollapsedWriter {
  private static final int BUFFER_BYTES = 64 << 10;

  private CollapsedWriter() {}

  public static void write(Recording recording, boolean threads, OutputStream out)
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
    byte[][] names = new byte[tree.names().size()][];
    Arrays.setAll(names, id -> Names.escape(tree.names().get(id), ";").getBytes(UTF_8));
    // Frames come leaf first, so each must know where in its line it ends.
    int[] ends = new int[tree.size()];
    int longest = 0;
    for (int node = 0; node < ends.length; node++) {
      int parent = tree.parent(node);
      ends[node] =
          Math.addExact(parent < 0 ? 0 : ends[parent], names[tree.nameId(node)].length + 1);
      longest = Math.max(longest, ends[node]);
    }
    byte[] text = new byte[longest];
    OutputStream buffered = new BufferedOutputStream(out, BUFFER_BYTES);
    for (int line : lines.heaviestFirst()) {
      int leaf = lines.second(line);
      for (int node = leaf; node >= 0; node = tree.parent(node)) {
        byte[] name = names[tree.nameId(node)];
        System.arraycopy(name, 0, text, ends[node] - 1 - name.length, name.length);
        text[ends[node] - 1] = (byte) (node == leaf ? ' ' : ';');
      }
      buffered.write(prefixes.values().get(lines.first(line)).getBytes(UTF_8));
      buffered.write(text, 0, ends[leaf]);
      buffered.write(Long.toString(lines.weight(line)).getBytes(UTF_8));
      buffered.write('\n');
    }
    buffered.flush();
  }
}
