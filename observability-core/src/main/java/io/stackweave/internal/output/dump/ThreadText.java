package io.stackweave.internal.output.dump;

import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.definitions.properties.Troubles;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.definitions.properties.Waits.Kind;
import io.stackweave.internal.definitions.properties.Waits.Lock;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import io.stackweave.internal.output.text.Names;
import java.util.ArrayList;
import java.util.List;

/** The parts of one thread's entry. */
final class ThreadText {
  final DumpedThread thread;
  private final Waits waits;
  private final Sample first;
  private final List<StackText> stacks;

  ThreadText(DumpedThread thread) {
    this.thread = thread;
    waits = thread.waits;
    first = thread.samples.get(0);
    stacks = thread.stacks;
  }

  /**
   * Equal for threads that are folded: all if {@code grouped}, and otherwise the virtual ones that
   * are on no carrier. One that others wait for stands alone.
   */
  Object groupKey(boolean grouped) {
    boolean alone =
        thread.heldUp > 0
            || waits.deadlocked()
            || thread.heldUpSafepoint()
            || !thread.crash().isEmpty()
            || !(grouped || thread.isUnmounted());
    return alone
        ? thread
        : List.of(thread.isVirtual(), stateLine(), stacks.stream().distinct().toList());
  }

  String headerLine() {
    Location location = thread.location;
    boolean unnamed = thread.isVirtual() && location.name().equals(Virtual.UNNAMED);
    StringBuilder line = new StringBuilder(unnamed ? "\"\"" : thread.quotedName());
    if (thread.isVirtual()) {
      line.append(" #").append(location.javaId()).append(" virtual");
    } else if (thread.isJava()) {
      // A dump that another tool saved may lack any of these.
      line.append(location.javaId() == 0 ? "" : " #" + location.javaId());
      line.append(location.daemon() ? " daemon" : "");
      line.append(location.priority() == 0 ? "" : " prio=" + location.priority());
    }
    if (location.cpuNanos() >= 0) {
      long hundredths = (location.cpuNanos() + 5_000) / 10_000;
      line.append(" cpu=").append(hundredths / 100).append('.');
      line.append(hundredths / 10 % 10).append(hundredths % 10).append("ms");
    }
    if (location.tid() != 0) {
      line.append(" nid=0x").append(Integer.toHexString(location.tid()));
    }
    String activity =
        switch (first.state()) {
          case UNKNOWN -> "unknown state";
          case RUNNABLE, HOLDING -> "runnable";
          case BLOCKED -> "waiting for monitor entry";
          case WAITING, TIMED_WAITING ->
              stacks.get(0).isInObjectWait() ? "in Object.wait()" : "waiting on condition";
        };
    return line + " " + activity + "\n";
  }

  /** Empty for a thread that is not Java's, as in jstack. */
  String stateLine() {
    if (!thread.isJava()) {
      return "";
    }
    StackText stack = stacks.get(0);
    String detail = "";
    if (first.state() == ThreadState.BLOCKED || (isWaiting() && stack.isInObjectWait())) {
      detail = " (on object monitor)";
    } else if (isWaiting() && stack.isSleeping()) {
      detail = " (sleeping)";
    } else if (isWaiting() && stack.isParked()) {
      detail = " (parking)";
    }
    return "   java.lang.Thread.State: " + first.state() + detail + "\n";
  }

  /** What Stackweave knows beyond jstack, a line each. */
  List<String> remarks() {
    List<String> remarks = new ArrayList<>();
    if (!thread.crash().isEmpty()) {
      remarks.add("crashed: " + thread.crash());
      remarks.addAll(thread.crashDetails());
    }
    if (thread.heldUpSafepoint()) {
      remarks.add("not stopped: this thread held up the safepoint");
    }
    String unmoved = thread.location.properties().get(Troubles.UNMOVED);
    if (unmoved != null) {
      remarks.add("dumps: " + Names.oneLine(unmoved));
    }
    Lock awaited = thread.awaited;
    if (awaited != null && awaited.kind() != Kind.OBJECT) {
      remarks.add((waits.deadlocked() ? "waits (deadlock): " : "waits: ") + lockAndOwner(waits));
    }
    thread.waiters.forEach(
        (held, waiters) ->
            remarks.add(
                "holds: "
                    + Names.oneLine(held.describe())
                    + ", wanted by "
                    + Text.someNames(waiters)));
    thread.pools.forEach(pool -> remarks.addAll(pool.remarksOn(thread)));
    if (!waits.kernelState().isEmpty() || !waits.systemCall().isEmpty()) {
      String state = waits.kernelState().isEmpty() ? "blocked" : waits.kernelState();
      String call = waits.systemCall().isEmpty() ? "" : " in " + waits.systemCall();
      String target = waits.target().isEmpty() ? "" : ", " + waits.target();
      remarks.add(Names.oneLine("kernel: " + state + call + target));
    }
    addCarrying(remarks);
    SpanLink span = first.span();
    if (span != null) {
      remarks.add("span: trace " + span.traceId() + ", span " + span.spanId());
    }
    return remarks;
  }

  private void addCarrying(List<String> remarks) {
    String carrier = Virtual.of(thread.location).carrier();
    if (!thread.pinnedBy().isEmpty()) {
      remarks.add(
          "pinned: to the carrier "
              + Text.quoted(carrier)
              + ", because "
              + Names.oneLine(thread.pinnedBy()));
    } else if (!carrier.isEmpty()) {
      remarks.add("runs on: the carrier " + Text.quoted(carrier));
    } else if (first.virtualThreadId() != 0) {
      DumpedThread carried = thread.carried;
      boolean named = carried != null && !carried.location.name().equals(Virtual.UNNAMED);
      remarks.add(
          "carries: virtual thread #"
              + first.virtualThreadId()
              + (carried != null && named ? " " + carried.quotedName() : ""));
    }
  }

  /** Such as {@code pthread mutex 0x7fd52ca4e060, held by "flusher"}. */
  static String lockAndOwner(Waits waits) {
    Lock lock = waits.awaited();
    Owner owner = waits.owner();
    return (lock == null ? "a lock" : Names.oneLine(lock.describe()))
        + (owner == null
            ? ", owner unknown"
            : ", held by "
                + Text.name(owner.name(), owner.javaId())
                + (owner.ended() ? ", which has ended" : ""));
  }

  /** jstack's line for the awaited lock, or nothing. */
  String waitLine() {
    Lock lock = thread.awaited;
    if (lock == null || lock.kind() == Kind.PTHREAD_MUTEX || lock.id() == 0) {
      return "";
    }
    if (lock.kind() == Kind.CLASS_INIT) {
      String className = Names.oneLine(lock.className());
      return "\t- waiting on the Class initialization monitor for " + className + "\n";
    }
    if (lock.kind() == Kind.MONITOR) {
      return lockLine("waiting to lock ", lock);
    }
    return lockLine(stacks.get(0).isParked() ? "parking to wait for  " : "waiting on ", lock);
  }

  /** The stack, with a wait line. Of a stall's samples, runs of equal stacks are shown once. */
  String frames(String waitLine) {
    StringBuilder text = new StringBuilder();
    for (int from = 0, to = 0; from < stacks.size(); from = to) {
      StackText stack = stacks.get(from);
      while (to < stacks.size() && stacks.get(to).equals(stack)) {
        to++;
      }
      if (stacks.size() > 1) {
        long millis = (thread.samples.get(from).timeNanos() - first.timeNanos()) / 1_000_000;
        text.append(to - from == 1 ? "\t# sample " : "\t# samples " + (from + 1) + " to ");
        text.append(to).append(" of ").append(stacks.size());
        text.append(from == 0 ? "\n" : ", " + millis + " ms after the first\n");
      }
      text.append(stack.head()).append(from == 0 ? waitLine : "").append(stack.tail());
    }
    return text.toString();
  }

  /** Which frame took a lock is not known without a safepoint, so these follow the last. */
  String heldLines() {
    StringBuilder monitors = new StringBuilder();
    StringBuilder synchronizers = new StringBuilder();
    for (Lock lock : thread.waiters.keySet()) {
      if (lock.kind() == Kind.MONITOR) {
        monitors.append(lockLine("locked ", lock));
      } else if (lock.kind() == Kind.SYNCHRONIZER) {
        synchronizers.append(lockLine("", lock));
      }
    }
    return monitors
        + (synchronizers.isEmpty() ? "" : "\n   Locked ownable synchronizers:\n" + synchronizers);
  }

  private boolean isWaiting() {
    return first.state() == ThreadState.WAITING || first.state() == ThreadState.TIMED_WAITING;
  }

  private static String lockLine(String verb, Lock lock) {
    String className = Names.oneLine(lock.className());
    return "\t- " + verb + "<" + Text.address(lock.id()) + "> (a " + className + ")\n";
  }
}
