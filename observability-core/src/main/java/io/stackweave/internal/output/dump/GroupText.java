package io.stackweave.internal.output.dump;

import io.stackweave.internal.definitions.properties.Waits.Kind;
import io.stackweave.internal.definitions.properties.Waits.Lock;
import io.stackweave.internal.output.text.Names;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The one entry of several threads that have the same state and stack. */
final class GroupText {
  private static final int NAMES_WIDTH = 100;

  /** Of each kind, for virtual threads. Each of thousands may have its own span or lock. */
  private static final int MAX_REMARKS = 5;

  private final List<ThreadText> members;
  private final List<DumpedThread> threads;
  private final ThreadText first;

  GroupText(List<ThreadText> members) {
    this.members = members;
    threads = members.stream().map(member -> member.thread).toList();
    first = members.get(0);
  }

  void write(Appendable out) throws IOException {
    out.append(first.thread.isVirtual() ? someNames() : allNames()).append('\n');
    out.append(first.stateLine());
    boolean sameLock = members.stream().map(ThreadText::waitLine).distinct().count() == 1;
    String waitLine = sameLock ? first.waitLine() : "";
    if (waitLine.isEmpty() && first.thread.isVirtual()) {
      writeAwaitedClass(out);
    }
    writeRemarks(out);
    out.append(first.frames(waitLine));
  }

  private String someNames() {
    return Text.count(DumpedThread.count(threads), "virtual thread")
        + ": "
        + Text.someNames(threads);
  }

  private String allNames() {
    StringBuilder names = new StringBuilder(threads.size() + " threads:");
    int lineStart = 0;
    for (DumpedThread thread : threads) {
      String name = thread.quotedName();
      if (names.length() - lineStart + name.length() > NAMES_WIDTH) {
        lineStart = names.append("\n  ").length();
      }
      names.append(' ').append(name).append(',');
    }
    return names.substring(0, names.length() - 1);
  }

  private void writeAwaitedClass(Appendable out) throws IOException {
    List<String> classes =
        threads.stream()
            .map(thread -> thread.awaited)
            .filter(Objects::nonNull)
            .filter(lock -> lock.kind() == Kind.OBJECT)
            .map(Lock::className)
            .distinct()
            .limit(MAX_REMARKS)
            .toList();
    for (String className : classes) {
      out.append("\t# waits: for different objects of ").append(Names.oneLine(className));
      out.append('\n');
    }
  }

  private void writeRemarks(Appendable out) throws IOException {
    Map<String, List<DumpedThread>> remarks = new LinkedHashMap<>();
    for (ThreadText member : members) {
      for (String remark : member.remarks()) {
        remarks.computeIfAbsent(remark, key -> new ArrayList<>()).add(member.thread);
      }
    }
    int most = first.thread.isVirtual() ? MAX_REMARKS : Integer.MAX_VALUE;
    Map<String, Integer> kinds = new LinkedHashMap<>();
    for (Map.Entry<String, List<DumpedThread>> remark : remarks.entrySet()) {
      if (kinds.merge(remark.getKey().split(":", 2)[0], 1, Integer::sum) <= most) {
        List<DumpedThread> subjects = remark.getValue();
        String who = subjects.size() == threads.size() ? "" : Text.someNames(subjects) + " ";
        out.append("\t# ").append(who).append(remark.getKey()).append('\n');
      }
    }
    for (Map.Entry<String, Integer> kind : kinds.entrySet()) {
      if (kind.getValue() > most) {
        String lines = Text.count(kind.getValue() - most, "more \"" + kind.getKey() + "\" line");
        out.append("\t# left out: ").append(lines).append("; the JSON format has them all\n");
      }
    }
  }
}
