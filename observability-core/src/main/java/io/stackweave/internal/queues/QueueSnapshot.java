package io.stackweave.internal.queues;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.definitions.properties.Coworkers;
import io.stackweave.internal.definitions.properties.DumpedQueue;
import io.stackweave.internal.hotspot.threads.VmTables;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Adds to a snapshot the queues that have tasks in them, and the threads of each executor. */
public final class QueueSnapshot {
  private static final int TASKS_PER_QUEUE = 500;
  private static final int MOST_METHODS = 10;

  private QueueSnapshot() {}

  /** {@code live} is false for a core file. */
  public static void addTo(
      Collector into, @Nullable VmTables vm, ThreadFilter filter, boolean live) {
    if (vm == null) {
      return;
    }
    KnownPools pools = new KnownPools(vm, filter, TASKS_PER_QUEUE, live);
    pools.update(into::note);
    List<DumpedQueue> queues = new ArrayList<>();
    Set<Long> seen = new HashSet<>();
    for (Pool pool : List.copyOf(pools.all)) {
      KnownPools.Look look = pools.look(pool, into::note);
      if (look != null && look.length() > 0 && seen.add(look.executor())) {
        queues.add(new DumpedQueue(pool.queue(), commonest(look)));
      }
    }
    queues.sort(Comparator.comparingLong(queue -> -queue.length()));
    DumpedQueue.toProperties(queues).forEach(into::describeCapture);
    if (!pools.all.isEmpty()) {
      List<Coworkers> executors =
          pools.all.stream().map(pool -> new Coworkers(pool.queue().workers())).toList();
      into.describeCapture(Coworkers.PROPERTY, Coworkers.toProperty(executors));
    }
  }

  private static Map<String, Long> commonest(KnownPools.Look look) {
    Map<String, Long> byName = new LinkedHashMap<>();
    look.share(look.length(), 0.5)
        .forEach((frames, n) -> byName.merge(DumpedQueue.labelOf(frames.get(0)), n, Long::sum));
    Map<String, Long> tasks = new LinkedHashMap<>();
    byName.entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .forEachOrdered(
            task ->
                tasks.merge(
                    tasks.size() < MOST_METHODS ? task.getKey() : "[other tasks]",
                    task.getValue(),
                    Long::sum));
    return tasks;
  }
}
