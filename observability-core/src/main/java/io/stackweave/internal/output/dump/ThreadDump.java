package io.stackweave.internal.output.dump;

import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.text.DescriptorLines;
import io.stackweave.internal.output.text.Names;
import io.stackweave.internal.output.text.VitalsWording;
import io.stackweave.internal.output.text.WaitTable;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Writes a snapshot with jstack's header, state, {@code at} and lock lines. What is added to them
 * never begins with {@code at} or a dash.
 */
public final class ThreadDump {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT);

  private static final int LEVELS_IN_A_LINE = 4;

  private ThreadDump() {}

  /**
   * Writes every thread or, if grouped, every distinct stack with the names of its threads. Waiting
   * virtual threads are always grouped.
   */
  public static void write(Recording recording, boolean grouped, Appendable out)
      throws IOException {
    List<DumpedThread> threads = DumpedThread.allOf(recording);
    Findings findings = new Findings(threads);
    writeHeader(recording.header(), threads, out);
    writeVitals(recording, out);
    findings.writeSummary(out);
    for (String queue : WaitTable.queuesOfDump(recording)) {
      out.append("# ").append(Names.oneLine(queue)).append('\n');
    }

    Map<Object, List<ThreadText>> groups = new LinkedHashMap<>();
    for (DumpedThread thread : threads) {
      ThreadText text = new ThreadText(thread);
      groups.computeIfAbsent(text.groupKey(grouped), key -> new ArrayList<>()).add(text);
    }
    for (List<ThreadText> group : groups.values()) {
      out.append('\n');
      if (group.size() == 1 && !group.get(0).thread.isShared()) {
        writeThread(group.get(0), out);
      } else {
        new GroupText(group).write(out);
      }
    }
    findings.writeJavaDeadlocks(out);
  }

  private static void writeHeader(Header header, List<DumpedThread> threads, Appendable out)
      throws IOException {
    Instant start = Instant.ofEpochSecond(0, header.startNanos());
    if (header.hasTimes() || header.startNanos() != 0) {
      out.append(TIME.format(start.atZone(ZoneId.systemDefault()))).append('\n');
    }
    String vmAndVersion = header.vm().replaceFirst(" (\\d[^ ()]*)$", " ($1)");
    out.append("Full thread dump ").append(Names.oneLine(vmAndVersion)).append(":\n\n");
    long java = DumpedThread.count(threads.stream().filter(DumpedThread::isJava).toList());
    long virtual = DumpedThread.count(threads.stream().filter(DumpedThread::isVirtual).toList());
    out.append("# Stackweave snapshot").append(header.id() == 0 ? "" : " " + header.id());
    out.append(header.pid() == 0 ? "" : " of process " + header.pid());
    out.append(header.host().isEmpty() ? "" : " on " + Names.oneLine(header.host()));
    out.append(": " + Text.count(DumpedThread.count(threads), "thread") + ", " + java + " Java");
    out.append(virtual == 0 ? "\n" : ", " + virtual + " of those virtual\n");
    if (!header.reason().isEmpty()) {
      out.append("# reason: ").append(Names.oneLine(header.reason())).append('\n');
    }
    for (String line : DescriptorLines.of(header)) {
      out.append("# descriptors: ").append(line).append('\n');
    }
    for (String note : header.notes()) {
      out.append("# note: ").append(Names.oneLine(note)).append('\n');
    }
  }

  private static void writeVitals(Recording recording, Appendable out) throws IOException {
    List<String> levels = VitalsWording.levels(recording);
    for (int from = 0; from < levels.size(); from += LEVELS_IN_A_LINE) {
      List<String> line = levels.subList(from, Math.min(levels.size(), from + LEVELS_IN_A_LINE));
      out.append("# vitals: ").append(String.join(", ", line)).append('\n');
    }
    for (String alert : VitalsWording.alerts(recording)) {
      out.append("# vitals: ").append(Names.oneLine(alert)).append('\n');
    }
  }

  private static void writeThread(ThreadText thread, Appendable out) throws IOException {
    out.append(thread.headerLine()).append(thread.stateLine());
    for (String remark : thread.remarks()) {
      out.append("\t# ").append(remark).append('\n');
    }
    out.append(thread.frames(thread.waitLine())).append(thread.heldLines());
  }
}
