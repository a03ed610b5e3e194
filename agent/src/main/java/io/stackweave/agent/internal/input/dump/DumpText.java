package io.stackweave.agent.internal.input.dump;

import io.stackweave.agent.internal.input.file.Input;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the thread dumps among a text's lines, which may be a whole log's. */
final class DumpText {
  private static final int MOST_DUMPS = 1000;
  private static final int LONGEST_LINE = 16 << 10;
  private static final int MOST_LINES_OF_A_NAME = 5;
  private static final String STATE = "java.lang.Thread.State: ";

  private static final Pattern CARRYING = Pattern.compile("Carrying virtual thread #(\\d{1,18})");
  private static final Pattern MOUNTED =
      Pattern.compile("Mounted virtual thread (?:\"(.*)\" )?#(\\d{1,18})");
  private static final Pattern LATER_SAMPLE = Pattern.compile("samples? (?!1 )\\d+ .*");
  private static final Pattern IN_DEADLOCK =
      Pattern.compile("(?:\\(object|ownable synchronizer) 0x(\\p{XDigit}{1,16})");
  private static final Pattern HELD_BY = Pattern.compile("(?:in JNI, )?which is held by \"(.*)\"");

  private final Input input;
  private final List<Recording> dumps = new ArrayList<>();
  private final FrameText frames = new FrameText();
  private final LogLines log = new LogLines();
  private final Preamble preamble = new Preamble();

  /** The threads that the next lines are about: one, or a group of ours. */
  private final List<StackLines> open = new ArrayList<>();

  private SavedDump dump;

  /** Whether it is jstack's, and its closing line is yet to come. */
  private boolean lacksItsEnd;

  private boolean framesLackAt;
  private boolean namesGoOn;
  private String brokenHeader = "";
  private long lockInDeadlock;

  DumpText(Input input) {
    this.input = input;
    dump = new SavedDump(input);
  }

  void add(String raw) throws IOException {
    String line = raw.length() > LONGEST_LINE ? "..." : log.unwrap(raw);
    if (line.isEmpty()) {
      open.forEach(StackLines::blankLine);
    } else if (line.startsWith(LogLines.DUMP_BEGINS)) {
      endDump();
      preamble.describe(dump);
      dump.vm = Preamble.vmOf(line);
      lacksItsEnd = true;
    } else if (!beginsThread(line) && !isOfThread(line) && !isOfDump(line)) {
      open.forEach(stack -> stack.foreignLine(line));
      preamble.add(line);
    }
  }

  List<Recording> finish() throws IOException {
    endDump();
    return dumps;
  }

  private boolean beginsThread(String line) throws IOException {
    if (namesGoOn && line.startsWith("\"")) {
      addToGroup(OwnGroups.named(line), line);
      return true;
    }
    List<SavedThread> group = dump.ours ? OwnGroups.begin(line) : List.of();
    if (!group.isEmpty() || (dump.ours && line.matches("\\d+ threads:"))) {
      endThread();
      addToGroup(group, line);
      return true;
    }
    boolean mayBegin = line.startsWith("\"") || (line.startsWith("#") && !dump.ours);
    String header = mayBegin ? line : brokenHeader.isEmpty() ? "" : brokenHeader + "\n" + line;
    SavedThread thread = header.isEmpty() ? null : ThreadHeaders.read(header, dump.ours);
    // A name may have line ends in it.
    brokenHeader = thread == null && header.lines().count() < MOST_LINES_OF_A_NAME ? header : "";
    if (thread == null) {
      return false;
    }
    boolean plain = header.startsWith("#");
    // Without a heading, a dump ends where one of its threads comes again.
    if (dump.has(thread.javaId) || (plain && preamble.isOfPlainDump())) {
      endDump();
    }
    if (plain && dump.threads.isEmpty()) {
      preamble.describe(dump);
    }
    framesLackAt = plain;
    endThread();
    begin(thread);
    return true;
  }

  private void addToGroup(List<SavedThread> members, String line) throws IOException {
    for (SavedThread member : members) {
      begin(member);
      if (!member.virtual) {
        dump.notes.add("The grouped text lacks the ids of the threads that share a stack.");
      }
    }
    namesGoOn = line.endsWith(",") || line.endsWith(":");
  }

  private void begin(SavedThread thread) throws IOException {
    dump.add(thread);
    open.add(new StackLines(thread));
    preamble.clear();
  }

  private boolean isOfThread(String line) throws IOException {
    if (open.isEmpty()) {
      return false;
    }
    Frame frame = frameOf(line);
    if (frame != null) {
      open.forEach(stack -> stack.add(frame, line));
    } else if (line.startsWith(STATE)) {
      String state = line.substring(STATE.length()).split(" ", 2)[0];
      open.forEach(stack -> stack.thread.setState(state));
    } else if (line.startsWith("-")) {
      open.forEach(stack -> Locks.readLine(line, stack.thread));
    } else if (line.equals("Locked ownable synchronizers:")) {
      dump.tellsLockOwners = true;
    } else if (dump.ours && line.startsWith("# ")) {
      remark(line.substring(2));
    } else {
      return isOfCarrier(line, open.get(0).thread);
    }
    return true;
  }

  private @Nullable Frame frameOf(String line) {
    if (line.startsWith("at ")) {
      // Logback names a frame's jar after it, so such a line is an exception's.
      return frames.java(line.substring("at ".length()).replaceFirst(" ~?\\[.*]$", ""));
    }
    if (dump.ours) {
      return frames.other(line);
    }
    return framesLackAt && !line.startsWith("-") ? frames.java(line) : null;
  }

  private void remark(String remark) {
    if (LATER_SAMPLE.matcher(remark).matches()) {
      dump.notes.add(input.skipped("the later stacks of the threads that moved during the stall"));
      endThread();
    }
    open.forEach(stack -> OwnGroups.remark(remark, stack.thread));
  }

  private boolean isOfCarrier(String line, SavedThread carrier) throws IOException {
    Matcher carrying = CARRYING.matcher(line);
    if (carrying.matches()) {
      carrier.carriedId = Long.parseLong(carrying.group(1));
      return true;
    }
    Matcher mounted = MOUNTED.matcher(line);
    if (!mounted.matches()) {
      return false;
    }
    SavedThread virtual = new SavedThread(mounted.group(1) == null ? "" : mounted.group(1));
    virtual.virtual = true;
    virtual.javaId = Long.parseLong(mounted.group(2));
    virtual.carrierId = carrier.javaId;
    virtual.state = carrier.state;
    endThread();
    begin(virtual);
    return true;
  }

  private boolean isOfDump(String line) {
    if (line.startsWith("JNI global ref") || line.startsWith("Found one Java-level deadlock")) {
      // The list of deadlocks repeats their threads' stacks.
      endThread();
      lacksItsEnd = false;
    } else if (line.startsWith("# ") && dump.threads.isEmpty()) {
      OwnRemarks.ofDump(line.substring(2), dump);
    } else if (line.startsWith("waiting ")) {
      Matcher lock = IN_DEADLOCK.matcher(line);
      lockInDeadlock = lock.find() ? Long.parseUnsignedLong(lock.group(1), 16) : 0;
    } else if (lockInDeadlock != 0 && line.contains("which is held by ")) {
      Matcher owner = HELD_BY.matcher(line);
      if (owner.matches()) {
        dump.ownerNames.put(lockInDeadlock, owner.group(1));
      }
      lockInDeadlock = 0;
    } else {
      return false;
    }
    return true;
  }

  private void endThread() {
    open.forEach(StackLines::end);
    open.clear();
    namesGoOn = false;
  }

  private void endDump() throws IOException {
    if (lacksItsEnd && !dump.ours && !open.isEmpty()) {
      dump.notes.add(input.skipped("the end of a dump that is cut short"));
      SavedThread last = open.get(0).thread;
      if (!last.endsAtItsRoot()) {
        last.frames.add(Frame.gap("the dump is cut short"));
      }
    }
    endThread();
    if (!dump.threads.isEmpty()) {
      if (dumps.size() == MOST_DUMPS) {
        throw input.fault("it has more than 1,000 thread dumps; cut out the part you need");
      }
      dumps.add(dump.toRecording());
    }
    dump = new SavedDump(input);
    lacksItsEnd = false;
  }
}
