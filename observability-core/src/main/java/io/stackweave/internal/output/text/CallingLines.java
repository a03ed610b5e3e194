package io.stackweave.internal.output.text;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.analysis.Callers;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.analysis.Interner;
import io.stackweave.internal.output.analysis.PausedStacks;
import io.stackweave.internal.output.analysis.Tally;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.Predicate;

/** The report's first section: the application's lines, each with the call that it made. */
final class CallingLines {
  private static final int ROWS = 5;

  private CallingLines() {}

  static void write(Recording recording, ReportLines lines) throws IOException {
    Definitions definitions = recording.definitions();
    Predicate<Frame> leading = Code.leading(definitions);
    boolean onlyJdk = definitions.frames().stream().noneMatch(leading);
    Callers callers = new Callers(definitions, onlyJdk ? Code::isWrittenJava : leading);
    Interner<String> texts = new Interner<>();
    int[] lineOf = new int[definitions.frames().size()];
    Arrays.fill(lineOf, -1);
    Tally calls = new Tally();
    long others = 0;
    for (Sample sample : recording.samples()) {
      int caller = callers.of(sample.context());
      if (caller == NO_CONTEXT) {
        Frame leaf = definitions.frame(sample.context());
        if (PausedStacks.isPause(leaf)) {
          calls.add(texts.idOf(leaf.name()), -1, sample.weight());
        } else {
          others += sample.weight();
        }
        continue;
      }
      int frame = definitions.frameId(caller);
      if (lineOf[frame] < 0) {
        lineOf[frame] = texts.idOf(Names.withLine(definitions.frame(caller)));
      }
      int callee = callers.calledBy(caller, sample.context());
      int called = callee == NO_CONTEXT ? -1 : texts.idOf(definitions.frame(callee).name());
      calls.add(lineOf[frame], called, sample.weight());
    }
    int[] heaviest = calls.heaviestFirst();
    if (heaviest.length == 0) {
      return;
    }
    lines.heading("By calling line", ROWS, heaviest.length);
    for (int call : Arrays.copyOf(heaviest, Math.min(ROWS, heaviest.length))) {
      String called = calls.second(call) < 0 ? "" : " -> " + texts.values().get(calls.second(call));
      lines.row(calls.weight(call), texts.values().get(calls.first(call)) + called);
    }
    if (others > 0) {
      lines.row(others, "(stacks with no line of the application)");
    }
  }
}
