package io.stackweave.internal.output.dump;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.definitions.Values;
import io.stackweave.internal.output.text.Names;
import java.util.List;
import java.util.StringJoiner;

/**
 * The lines of one stack, cut where jstack says what a thread waits for: after the top Java frame.
 *
 * @param topMethod that frame's name, or empty
 */
record StackText(String head, String tail, String topMethod) {
  /** There is a list of values for each frame, or for none. */
  static StackText of(
      List<Frame> leafFirst, boolean marksInlining, List<List<Values.Variable>> values) {
    StringBuilder lines = new StringBuilder();
    String topMethod = "";
    int cut = -1;
    int inlined = 0;
    for (int at = 0; at < leafFirst.size(); at++) {
      Frame frame = leafFirst.get(at);
      boolean java = frame.kind().isJava();
      // An "at" line takes no suffix, since analyzers read it. The mark gets a line of its own.
      if (inlined > 0 && !(java && frame.inlined())) {
        lines.append("\t# inlined: the ");
        lines.append(inlined == 1 ? "frame" : inlined + " frames").append(" above\n");
      }
      inlined = marksInlining && java && frame.inlined() ? inlined + 1 : 0;
      lines.append('\t').append(Names.oneLine(line(frame))).append('\n');
      for (String variable :
          values.isEmpty() ? List.<String>of() : Values.describe(values.get(at))) {
        lines.append("\t#   ").append(Names.oneLine(variable)).append('\n');
      }
      if (java && cut < 0) {
        topMethod = frame.name();
        cut = lines.length();
      }
    }
    int end = cut < 0 ? lines.length() : cut;
    return new StackText(lines.substring(0, end), lines.substring(end), topMethod);
  }

  boolean isParked() {
    return topMethod.equals("jdk.internal.misc.Unsafe.park")
        || topMethod.equals("sun.misc.Unsafe.park")
        || topMethod.startsWith("java.lang.VirtualThread.park");
  }

  boolean isInObjectWait() {
    return topMethod.startsWith("java.lang.Object.wait");
  }

  boolean isSleeping() {
    return topMethod.startsWith("java.lang.Thread.sleep")
        || tail.startsWith("\tat java.lang.VirtualThread.sleepNanos");
  }

  private static String line(Frame frame) {
    return switch (frame.kind()) {
      case INTERPRETED, COMPILED ->
          "at " + frame.name() + "(" + frame.source().inStackTrace() + ")";
      case NATIVE ->
          "native " + frame.name() + nativePlace(frame) + (frame.inlined() ? " [inlined]" : "");
      case KERNEL -> "kernel " + frame.name() + nativePlace(frame).replace(" ([kernel])", "");
      case STUB -> "stub " + frame.name();
      case GAP -> frame.name();
    };
  }

  private static String nativePlace(Frame frame) {
    StringJoiner place = new StringJoiner(", ", " (", ")").setEmptyValue("");
    String file = frame.source().file();
    if (!file.isEmpty()) {
      place.add(withLine(file.substring(file.lastIndexOf('/') + 1), frame.source().line()));
    }
    Mapping module = frame.region().mapping();
    if (module != null && !frame.name().startsWith(module.name() + "+0x")) {
      place.add(module.name());
    }
    return place.toString();
  }

  private static String withLine(String file, int line) {
    return line > 0 ? file + ":" + line : file;
  }
}
