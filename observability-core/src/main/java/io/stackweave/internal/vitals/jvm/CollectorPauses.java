package io.stackweave.internal.vitals.jvm;

import io.stackweave.internal.definitions.vitals.Mark;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The pauses of one kind of collection. The VM keeps their number, their total time, and the start
 * and end of the last. So the last of those since the previous look is known exactly, and the
 * others by their sum.
 */
final class CollectorPauses {
  private static final String NO_CAUSE = "No GC";

  /** A young collection that fails is followed at once by a full one, for the same cause. */
  private static final long SAME_CAUSE_NANOS = 2_000_000;

  /** The VM numbers its collectors in this order. */
  enum Scope {
    YOUNG("young collection"),
    FULL("full collection"),
    CONCURRENT("concurrent collection"),
    /** CMS counts its short pauses and its full collections together. */
    OLD("old collection");

    private final String words;

    Scope(String words) {
      this.words = words;
    }
  }

  final Scope scope;
  private final VmView vm;
  private final long countAt, timeAt, entryAt, exitAt;

  /** As last read. Times count from the VM's start. */
  private long count, time, entry, exit;

  private long countMarked, timeMarked;

  /** Of the first pause that is in no mark yet, if it was seen under way; otherwise 0. */
  private long seenEntry;

  private String seenCause = "";

  private CollectorPauses(VmView vm, String prefix, Scope scope) {
    this.vm = vm;
    this.scope = scope;
    countAt = vm.perf.address(prefix + "invocations");
    timeAt = vm.perf.address(prefix + "time");
    entryAt = vm.perf.address(prefix + "lastEntryTime");
    exitAt = vm.perf.address(prefix + "lastExitTime");
  }

  /** None for Shenandoah, which adds its concurrent work to the same counters. */
  static List<CollectorPauses> allOf(VmView vm) {
    List<CollectorPauses> all = new ArrayList<>();
    boolean cms = vm.perf.text("sun.gc.collector.1.name").equals("CMS");
    List<Scope> scopes =
        cms ? List.of(Scope.YOUNG, Scope.OLD) : List.of(Scope.YOUNG, Scope.FULL, Scope.CONCURRENT);
    for (int index = 0; index < scopes.size() && !vm.usesShenandoah; index++) {
      String prefix = "sun.gc.collector." + index + ".";
      if (Stream.of("invocations", "time", "lastEntryTime", "lastExitTime")
          .allMatch(name -> vm.perf.address(prefix + name) != 0)) {
        all.add(new CollectorPauses(vm, prefix, vm.usesZ ? Scope.CONCURRENT : scopes.get(index)));
      }
    }
    return all;
  }

  void read() {
    entry = vm.perf.numberAt(entryAt);
    exit = vm.perf.numberAt(exitAt);
    time = vm.perf.numberAt(timeAt);
    count = vm.perf.numberAt(countAt) - (isRunning() ? 1 : 0);
  }

  boolean isRunning() {
    return entry > exit;
  }

  /** Of those that have ended. */
  long count() {
    return count;
  }

  long time() {
    return time;
  }

  long lastEntry() {
    return entry;
  }

  long lastExit() {
    return exit;
  }

  boolean hasNews() {
    return time > timeMarked;
  }

  /** Takes all that has ended as marked, and notes a pause that is under way. */
  void catchUp() {
    countMarked = count;
    timeMarked = time;
    if (!isRunning()) {
      seenEntry = 0;
      seenCause = "";
    } else if (seenEntry != entry) {
      seenEntry = entry;
      seenCause = cause("sun.gc.cause");
    }
  }

  /**
   * Marks the pauses that have ended since the previous look.
   *
   * @param latestEntry when the latest collection of any kind began
   */
  void mark(VmClock clock, long previousLook, long latestEntry, Consumer<Mark> marks) {
    long pauses = Math.max(1, count - countMarked);
    long nanos = time - timeMarked;
    // One that is under way has overwritten the start of the last.
    long last = pauses == 1 ? nanos : isRunning() ? 0 : Math.min(nanos, exit - entry);
    long lastStart = clock.ours(exit - last);
    long others = pauses - (last > 0 ? 1 : 0);
    if (nanos > last) {
      boolean placed = others == 1 && seenEntry != 0;
      long from = seenEntry != 0 ? clock.ours(seenEntry) : previousLook;
      from = Math.min(from, lastStart - (nanos - last));
      String detail = detail(placed ? seenCause : "");
      long span = placed ? 0 : lastStart - from;
      marks.accept(new Mark(Mark.Kind.GC, from, span, nanos - last, others, 0, detail));
    }
    if (last > 0) {
      String cause = pauses == 1 ? seenCause : "";
      if (cause.isEmpty() && !isRunning() && latestEntry - exit < SAME_CAUSE_NANOS) {
        cause = cause("sun.gc.cause");
        cause = cause.isEmpty() ? cause("sun.gc.lastCause") : cause;
      }
      marks.accept(Mark.of(Mark.Kind.GC, lastStart, last, detail(cause)));
    }
  }

  /** The part so far of the pause that is under way. */
  Mark soFar(VmClock clock, long now) {
    long start = Math.min(now, clock.ours(entry));
    return Mark.of(Mark.Kind.GC, start, now - start, detail(seenCause));
  }

  /** G1 gives the pauses of its marking no cause, and leaves another collection's in place. */
  private String cause(String counter) {
    String cause = scope == Scope.CONCURRENT && !vm.usesZ ? "" : vm.perf.text(counter);
    return cause.equals(NO_CAUSE) ? "" : cause;
  }

  private String detail(String cause) {
    return cause.isEmpty() ? scope.words : scope.words + ": " + cause;
  }
}
