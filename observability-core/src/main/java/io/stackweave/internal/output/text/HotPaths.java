package io.stackweave.internal.output.text;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.Event;
import io.stackweave.Unit;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.analysis.NameTree;
import io.stackweave.internal.output.analysis.Tally;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The report's hottest paths. A path is a stack cut down to what a Java programmer can act on: the
 * native library or the type that it ends in, the method of the JDK or a library that was called,
 * and the nearest callers in the application. Stacks that differ in nothing else count together.
 */
final class HotPaths {
  private static final int ROWS = 5;
  private static final int FRAMES = 6;
  private static final int NATIVE_FRAMES = 2;
  private static final int WIDTH = 120;

  /** Under a Java method, these are the JDK's own business. */
  private static final Pattern RUNTIME =
      Pattern.compile(
          "(libc|libpthread|ld-musl|libjvm|libjava|libnio|libnet|linux-vdso)[-.].*|\\[vdso]");

  /**
   * Leaf first.
   *
   * @param end a library or type, or empty
   */
  private record Path(String end, List<Integer> nodes) {}

  private final NameTree tree;
  private final Tally leaves;
  private final boolean endsInTypes;
  private final ReportLines lines;
  private final Predicate<Frame> leading;

  HotPaths(NameTree tree, Tally leaves, Event event, ReportLines lines) {
    this.tree = tree;
    this.leaves = leaves;
    this.endsInTypes = event.unit() != Unit.INTERVALS && event.unit() != Unit.EVENTS;
    this.lines = lines;
    leading = Code.leading(tree.definitions());
  }

  void write() throws IOException {
    // Known by a hash of their names, since the names of all paths could fill the heap.
    Tally paths = new Tally();
    int[] leafOfPath = new int[leaves.size()];
    for (int entry = 0; entry < leaves.size(); entry++) {
      Path path = pathTo(leaves.second(entry));
      long hash = path.end().hashCode();
      for (int node : path.nodes()) {
        hash = (hash + tree.nameId(node) + 1) * 0x9E3779B97F4A7C15L;
        hash ^= hash >>> 29;
      }
      leafOfPath[paths.add((int) (hash >>> 32), (int) hash, leaves.weight(entry))] =
          leaves.second(entry);
    }
    int[] hottest = paths.heaviestFirst();
    lines.heading("Hottest paths", ROWS, hottest.length);
    for (int path : Arrays.copyOf(hottest, Math.min(ROWS, hottest.length))) {
      List<String> text = spelled(pathTo(leafOfPath[path]));
      lines.row(paths.weight(path), text.get(0));
      for (String more : text.subList(1, text.size())) {
        lines.more(more);
      }
    }
  }

  private Path pathTo(int leaf) {
    Frame frame = tree.frame(leaf);
    String module = Code.module(frame);
    String end = module.isEmpty() ? frame.name() : module;
    int java = Code.isWrittenJava(frame) ? leaf : tree.nearestCaller(leaf, Code::isWrittenJava);
    if (java == NO_CONTEXT) {
      return new Path(end, firstFunctions(leaf));
    }
    boolean inRuntime =
        frame.kind().isJava()
            || RUNTIME.matcher(module).matches()
            || (frame.kind() == FrameKind.STUB && !endsInTypes);
    return new Path(inRuntime ? "" : end, methodsFrom(java));
  }

  private List<Integer> methodsFrom(int nearest) {
    // With no application in the stack, the nearest methods are all there is to show.
    boolean foreign =
        !leading.test(tree.frame(nearest)) && tree.nearestCaller(nearest, leading) == NO_CONTEXT;
    List<Integer> path = new ArrayList<>();
    int call = NO_CONTEXT;
    for (int node = nearest;
        node != NO_CONTEXT && path.size() < FRAMES;
        node = tree.nearestCaller(node, Code::isWrittenJava)) {
      if (foreign || leading.test(tree.frame(node))) {
        if (path.isEmpty() && call != NO_CONTEXT) {
          path.add(call);
        }
        if (path.isEmpty() || tree.nameId(node) != tree.nameId(path.get(path.size() - 1))) {
          path.add(node);
        }
      } else {
        call = node;
      }
    }
    return path;
  }

  /** A thread with no Java in it is known by its first functions. */
  private List<Integer> firstFunctions(int leaf) {
    List<Integer> named =
        IntStream.iterate(leaf, node -> node != NO_CONTEXT, tree::parent)
            .skip(Code.module(tree.frame(leaf)).isEmpty() ? 1 : 0)
            .filter(node -> Code.isNamed(tree.frame(node)))
            .boxed()
            .toList();
    return named.subList(Math.max(0, named.size() - NATIVE_FRAMES), named.size());
  }

  /** A class is named once for a run of its methods, and a long path takes several lines. */
  private List<String> spelled(Path path) {
    List<String> text = new ArrayList<>();
    String line = path.end();
    String previous = "";
    for (int node : path.nodes()) {
      String name = Code.shortName(tree.frame(node));
      int dot = tree.frame(node).kind().isJava() ? name.lastIndexOf('.') : -1;
      boolean sameClass = dot > 0 && previous.startsWith(name.substring(0, dot + 1));
      String step = " <- " + (sameClass ? name.substring(dot) : name);
      if (line.isEmpty()) {
        line = name;
      } else if (ReportLines.INDENT + line.length() + step.length() > WIDTH) {
        text.add(line);
        line = "  <- " + name;
      } else {
        line += step;
      }
      previous = name;
    }
    text.add(line);
    return text;
  }
}
