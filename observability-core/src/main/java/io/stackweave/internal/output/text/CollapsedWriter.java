package io.stackweave.internal.output.text;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.analysis.Interner;
import io.stackweave.internal.output.analysis.NameTree;
import io.stackweave.internal.output.analysis.Tally;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;

/** Writes one line for each distinct stack, heaviest first: {@code root;...;leaf count}. */
public final class CollapsedWriter {
  /**
   * The format has no place for remarks, so CPU time that no sample covers is a line of its own.
   */
  public static final String UNCOVERED = "[gap: CPU time that no sample covers]";

  /** Likewise for what a live profile leaves out. */
  public static final String NOT_KNOWN_LIVE = "[gap: not known to be live]";

  private static final int BUFFER_BYTES = 64 << 10;

  /** Fewer uncovered intervals, or a smaller share, are what sampling leaves over by chance. */
  private static final int LEAST_UNCOVERED_INTERVALS = 10;

  private static final double LEAST_UNCOVERED_SHARE = 0.1;

  private CollapsedWriter() {}

  public static void write(Recording recording, boolean threads, OutputStream out)
      throws IOException {
    Interner<String> prefixes = new Interner<>();
    List<Location> locations = recording.definitions().locations();
    int[] prefixOfLocation = new int[locations.size()];
    for (int i = 0; i < prefixOfLocation.length; i++) {
      String prefix = threads ? Names.escape(Names.threadFrame(locations.get(i)), ";") + ";" : "";
      prefixOfLocation[i] = prefixes.idOf(prefix);
    }
    NameTree tree = new NameTree(recording.definitions());
    Tally lines = new Tally();
    for (Sample sample : recording.samples()) {
      lines.add(
          prefixOfLocation[sample.location()], tree.nodeOf(sample.context()), sample.weight());
    }
    byte[][] names = new byte[tree.names().size()][];
    Arrays.setAll(names, id -> Names.escape(tree.names().get(id), ";").getBytes(UTF_8));
    byte[] text = new byte[4096];
    OutputStream buffered = new BufferedOutputStream(out, BUFFER_BYTES);
    for (int line : lines.heaviestFirst()) {
      // Frames come leaf first, so the line is filled from its end.
      int leaf = lines.second(line);
      int length = 0;
      for (int node = leaf; node != NO_CONTEXT; node = tree.parent(node)) {
        byte[] name = names[tree.nameId(node)];
        if (length + name.length + 1 > text.length) {
          text = grownAtItsStart(text, name.length + 1);
        }
        text[text.length - ++length] = (byte) (node == leaf ? ' ' : ';');
        length += name.length;
        System.arraycopy(name, 0, text, text.length - length, name.length);
      }
      buffered.write(prefixes.values().get(lines.first(line)).getBytes(UTF_8));
      buffered.write(text, text.length - length, length);
      buffered.write(Long.toString(lines.weight(line)).getBytes(UTF_8));
      buffered.write('\n');
    }
    buffered.write(uncoveredLine(recording, threads).getBytes(UTF_8));
    String notKnown = recording.header().property(Header.NOT_KNOWN_LIVE);
    if (notKnown.matches("\\d{1,18}")) {
      buffered.write(lineApart(NOT_KNOWN_LIVE, Long.parseLong(notKnown), threads).getBytes(UTF_8));
    }
    buffered.flush();
  }

  private static byte[] grownAtItsStart(byte[] text, int least) {
    byte[] grown = new byte[Math.addExact(text.length, Math.max(least, text.length))];
    System.arraycopy(text, 0, grown, grown.length - text.length, text.length);
    return grown;
  }

  private static String uncoveredLine(Recording recording, boolean threads) {
    long nanos = recording.uncoveredCpuNanos();
    long intervals = nanos / Math.max(1, recording.header().generator().periodNanos());
    if (intervals < LEAST_UNCOVERED_INTERVALS
        || nanos < LEAST_UNCOVERED_SHARE * recording.header().processCpuNanos()) {
      return "";
    }
    return lineApart(UNCOVERED, intervals, threads);
  }

  private static String lineApart(String gap, long weight, boolean threads) {
    return (threads ? "[unknown tid=0];" : "") + gap + " " + weight + "\n";
  }
}
