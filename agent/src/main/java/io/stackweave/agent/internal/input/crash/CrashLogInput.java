package io.stackweave.agent.internal.input.crash;

import io.stackweave.Event;
import io.stackweave.agent.internal.input.file.Input;
import io.stackweave.agent.internal.input.file.InputKind;
import io.stackweave.agent.internal.input.file.Lines;
import io.stackweave.agent.internal.input.file.Wanted;
import io.stackweave.internal.arch.SignalInfo;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.properties.Troubles;
import io.stackweave.internal.outside.access.FatalSignal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An hs_err log, as a snapshot of the one thread whose stack it has. */
public final class CrashLogInput implements InputKind {
  private static final Pattern SIGNAL =
      Pattern.compile(
          "si_signo: (\\d{1,2}) .*si_code: (-?\\d{1,4}) .*?"
              + "(?:si_addr: 0x(\\p{XDigit}{1,16})|(?:si_pid|sent from pid): (\\d{1,9}))");
  private static final Frame UNWALKED = Frame.gap("the JVM did not walk these frames");

  /** A service's own log may have the banner too, after thread dumps that are worth more. */
  @Override
  public boolean recognises(Input input) throws IOException {
    Matcher banner = CrashLog.BANNER.matcher(input.text());
    return banner.find() && !input.text().substring(0, banner.start()).contains("Full thread dump");
  }

  @Override
  public List<Recording> read(Input input, Wanted wanted) throws IOException {
    CrashLog log = new CrashLog(new Lines(input));
    if (log.cause.isEmpty()) {
      throw input.fault("it is a crash log that is cut short before its cause");
    }
    List<String> notes = new ArrayList<>();
    notes.add("Read from the crash log " + input.name() + ", which has no lines of Java code.");
    Definitions.Builder definitions = new Definitions.Builder();
    int context;
    try (Libraries libraries = new Libraries(log, wanted.root())) {
      context = definitions.stack(stack(log, libraries));
      notes.addAll(libraries.notes());
      if (!libraries.missing.isEmpty()) {
        notes.add(
            "The frames of "
                + String.join(", ", libraries.missing)
                + " are as the log has them, since no file here is known to be of the same build."
                + " Copy those files to a folder, and name it with --root.");
      }
    }
    if (log.otherThreads > 0) {
      notes.add("The log lists " + log.otherThreads + " other threads, without their stacks.");
    }
    if (log.laterCrashes + log.laterDumps > 0) {
      notes.add(
          input.skipped("later crashes and thread dumps: " + (log.laterCrashes + log.laterDumps)));
    }
    Location thread = new Location(log.threadName, log.tid, 0, log.daemon, 0, -1, properties(log));
    long time = log.timeMillis * 1_000_000;
    Samples samples = new Samples();
    samples.append(time, definitions.location(thread), context, 1, ThreadState.RUNNABLE);
    Header header =
        new Header(
            0,
            new InterruptGenerator(Event.SNAPSHOT, 0),
            time,
            1,
            0,
            -1,
            "",
            notes,
            "",
            log.pid,
            log.vm.replaceFirst(" \\(([^ ,)]+).*", " $1"));
    return List.of(
        new Recording(time == 0 ? header.withoutTimes() : header, definitions.build(), samples));
  }

  /**
   * The list of native frames has Java frames too, but may pass over some, and ends at the first
   * function that the JVM cannot unwind. The list of Java frames has the rest.
   */
  private static List<Frame> stack(CrashLog log, Libraries libraries) {
    List<LoggedFrame> mixed = log.nativeFrames.isEmpty() ? log.problematicFrame : log.nativeFrames;
    List<Frame> java = log.javaFrames.stream().map(LoggedFrame::frame).toList();
    List<Frame> stack = new ArrayList<>();
    int next = 0;
    for (LoggedFrame logged : mixed) {
      int same =
          logged.frame().kind().isJava()
              ? java.subList(next, java.size()).indexOf(logged.frame())
              : -1;
      if (same >= 0) {
        java.subList(next, next + same).stream().filter(f -> f.kind().isJava()).forEach(stack::add);
        next += same + 1;
      }
      stack.addAll(libraries.frames(logged, !stack.isEmpty() || log.signalInfo.isEmpty()));
    }
    List<Frame> rest = java.subList(next, java.size());
    if (rest.stream().anyMatch(frame -> frame.kind().isJava())) {
      if (stack.isEmpty() || stack.get(stack.size() - 1).kind() != FrameKind.GAP) {
        stack.add(UNWALKED);
      }
      stack.addAll(rest);
    } else if (log.nativeFrames.size() <= 1) {
      stack.add(UNWALKED);
    }
    return stack;
  }

  private static Map<String, String> properties(CrashLog log) {
    List<String> details = new ArrayList<>(log.cause);
    String cause = details.remove(0);
    Matcher signal = SIGNAL.matcher(log.signalInfo);
    // Other systems number their signals in other ways.
    if (signal.find() && log.vm.contains("linux-")) {
      long detail =
          signal.group(3) == null
              ? Long.parseLong(signal.group(4))
              : Long.parseUnsignedLong(signal.group(3), 16);
      FatalSignal fatal =
          new FatalSignal(
              log.tid,
              new SignalInfo(
                  Integer.parseInt(signal.group(1)), Integer.parseInt(signal.group(2)), detail));
      String meaning = fatal.meaning(log.pid);
      cause = fatal.describe();
      details.add(0, meaning.isEmpty() ? "" : "signal: " + meaning);
    }
    details.add(log.compileTask.isEmpty() ? "" : "compiling: " + log.compileTask);
    details.removeIf(String::isEmpty);
    Map<String, String> properties = new HashMap<>(Map.of(Troubles.CRASHED, cause));
    if (log.isJavaThread) {
      properties.put(Location.JAVA, "true");
    }
    if (!details.isEmpty()) {
      properties.put(Troubles.CRASH_DETAILS, String.join("\n", details));
    }
    return properties;
  }
}
