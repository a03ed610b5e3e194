package io.stackweave.internal.output.dump;

import io.stackweave.internal.definitions.properties.Waits.Kind;
import io.stackweave.internal.definitions.properties.Waits.Lock;
import io.stackweave.internal.output.text.Names;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What a reader wants first: deadlocks, the threads that hold up the most others, and what keeps
 * virtual threads from running.
 */
final class Findings {
  private static final int MAX_HOLDERS = 5;
  private static final Set<Kind> OF_OBJECTS = Set.of(Kind.MONITOR, Kind.SYNCHRONIZER);

  private final List<DumpedThread> threads;
  private final List<List<DumpedThread>> deadlocks = new ArrayList<>();

  Findings(List<DumpedThread> threads) {
    this.threads = threads;
    Set<DumpedThread> reported = new HashSet<>();
    for (DumpedThread thread : threads) {
      if (thread.waits.deadlocked() && !reported.contains(thread)) {
        List<DumpedThread> chain = thread.chain();
        if (thread.equals(chain.get(chain.size() - 1).owner)) {
          reported.addAll(chain);
          deadlocks.add(chain);
        }
      }
    }
  }

  void writeSummary(Appendable out) throws IOException {
    for (DumpedThread thread : threads) {
      if (!thread.crash().isEmpty()) {
        out.append("# CRASHED: " + thread.quotedName() + ", of " + thread.crash() + "\n");
      }
    }
    List<DumpedThread> notStopped = threads.stream().filter(DumpedThread::heldUpSafepoint).toList();
    if (!notStopped.isEmpty()) {
      out.append("# held up the safepoint: ").append(Text.someNames(notStopped)).append('\n');
    }
    for (List<DumpedThread> cycle : deadlocks) {
      long others = cycle.get(0).heldUp - (cycle.size() - 1);
      out.append("# DEADLOCK of ").append(Text.count(cycle.size(), "thread"));
      out.append(others == 0 ? ":\n" : ", which holds up " + others + " more:\n");
      for (DumpedThread thread : cycle) {
        out.append("#   ").append(thread.quotedName()).append(" waits for ");
        out.append(ThreadText.lockAndOwner(thread.waits)).append('\n');
      }
    }
    List<DumpedThread> holders =
        threads.stream()
            .filter(thread -> thread.heldUp > 0 && !thread.waits.deadlocked())
            .limit(MAX_HOLDERS)
            .toList();
    for (DumpedThread holder : holders) {
      List<DumpedThread> waiters = holder.waiters.values().stream().flatMap(List::stream).toList();
      long indirect = holder.heldUp - DumpedThread.count(waiters);
      out.append("# ").append(holder.quotedName()).append(" holds up ");
      out.append(Text.count(holder.heldUp, "thread")).append(": ");
      out.append(Text.someNames(waiters));
      out.append(indirect > 0 ? ", with " + indirect + " waiting behind\n" : "\n");
    }
    for (PoolText pool : PoolText.allOf(threads)) {
      pool.writeSummary(out);
    }
    writeVirtual(
        thread -> !thread.pinnedBy().isEmpty(), "pinned to a carrier, which can run no other", out);
    writeVirtual(DumpedThread::waitsForCarrier, "ready to run, but waiting for a carrier", out);
  }

  private void writeVirtual(Predicate<DumpedThread> which, String what, Appendable out)
      throws IOException {
    List<DumpedThread> some = threads.stream().filter(which).toList();
    if (!some.isEmpty()) {
      out.append("# ").append(Text.count(DumpedThread.count(some), "virtual thread")).append(' ');
      out.append(what).append(": ").append(Text.someNames(some)).append('\n');
    }
  }

  /** jstack's closing section, for analyzers. It has words only for the locks of Java objects. */
  void writeJavaDeadlocks(Appendable out) throws IOException {
    for (List<DumpedThread> cycle : deadlocks) {
      if (cycle.stream().map(thread -> awaited(thread).kind()).allMatch(OF_OBJECTS::contains)) {
        out.append("\nFound one Java-level deadlock:\n=============================");
        for (int i = 0; i < cycle.size(); i++) {
          out.append('\n').append(cycle.get(i).quotedName()).append(":\n  ");
          out.append(inJstacksWords(awaited(cycle.get(i)))).append(",\n  which is held by ");
          out.append(cycle.get((i + 1) % cycle.size()).quotedName()).append('\n');
        }
      }
    }
    if (!deadlocks.isEmpty()) {
      out.append("\nFound ").append(Text.count(deadlocks.size(), "deadlock")).append(".\n");
    }
  }

  private static Lock awaited(DumpedThread deadlocked) {
    return Objects.requireNonNull(deadlocked.awaited);
  }

  private static String inJstacksWords(Lock lock) {
    String address = Text.address(lock.id());
    String className = Names.oneLine(lock.className());
    return lock.kind() == Kind.MONITOR
        ? "waiting to lock monitor " + address + " (object " + address + ", a " + className + ")"
        : "waiting for ownable synchronizer " + address + ", (a " + className + ")";
  }
}
