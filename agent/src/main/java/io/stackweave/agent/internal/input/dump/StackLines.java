package io.stackweave.agent.internal.input.dump;

import io.stackweave.internal.definitions.Frame;
import java.util.regex.Pattern;

/**
 * Adds the frames of one thread. The application may log an exception in the middle of a dump, and
 * that has the same lines as a thread's stack. What cannot be told apart becomes a gap.
 */
final class StackLines {
  private static final Pattern EXCEPTION =
      Pattern.compile("Exception\\b|Error\\b|Throwable\\b|^Caused by|^[\\w$]++\\.[\\w$.]++(:|$)");
  private static final Pattern TRACE_ENDS =
      Pattern.compile("\\.\\.\\. \\d+ (more|common frames).*");

  /** Only the JVM's own dump has the module between the parentheses. */
  private static final Pattern SURELY_OF_THE_DUMP = Pattern.compile("\\([\\w.]++@[^/()]*+/");

  private static final Frame MIXED = Frame.gap("mixed with a logged exception");

  final SavedThread thread;
  private boolean afterBlank;
  private boolean inTrace;
  private boolean skipped;

  StackLines(SavedThread thread) {
    this.thread = thread;
  }

  void add(Frame frame, String line) {
    if (inTrace && SURELY_OF_THE_DUMP.matcher(line).find()) {
      inTrace = false;
      if (skipped) {
        thread.frames.add(MIXED);
        skipped = false;
      }
    }
    if (inTrace) {
      inTrace = !SavedThread.isRoot(frame) || isOver();
      skipped = true;
    } else {
      thread.frames.add(frame);
      afterBlank = false;
      skipped = false;
    }
  }

  void blankLine() {
    afterBlank = true;
  }

  void foreignLine(String line) {
    if (TRACE_ENDS.matcher(line).matches()) {
      inTrace = isOver();
    } else if (isOver() || EXCEPTION.matcher(line).find()) {
      inTrace = true;
    }
  }

  void end() {
    if (skipped && !isOver() && !thread.endsAtItsRoot()) {
      thread.frames.add(MIXED);
    }
  }

  private boolean isOver() {
    return afterBlank && (thread.frames.isEmpty() || thread.endsAtItsRoot() || endsInNativeCode());
  }

  private boolean endsInNativeCode() {
    return !thread.frames.get(thread.frames.size() - 1).kind().isJava();
  }
}
