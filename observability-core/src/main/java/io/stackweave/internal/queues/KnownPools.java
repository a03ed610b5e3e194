package io.stackweave.internal.queues;

import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.code.DeclaredMethods;
import io.stackweave.internal.hotspot.heap.AnyObjects;
import io.stackweave.internal.hotspot.heap.JavaHeap;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.hotspot.threads.ThreadObjects;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.hotspot.threads.VmTables;
import io.stackweave.internal.output.analysis.Pools;
import io.stackweave.internal.queues.Pool.Worker;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The executors that a JVM's threads work for, and what waits in their queues. */
final class KnownPools {
  private static final Frame UNKNOWN = Frame.stub("[unknown task]");
  private static final int MOST_POOLS = 512;

  /** Ended threads are forgotten when there are this many more than at the last time. */
  private static final int MOST_ENDED = 1024;

  /** So many threads are read at a time, so that few collections get in the way. */
  private static final int BATCH = 64;

  private static final int FAILURES_TO_NOTE = 5;

  final List<Pool> all = new ArrayList<>();
  private final VmTables vm;
  private final ThreadObjects threads;
  private final JavaHeap heap;
  private final ThreadFilter filter;
  private final int tasksPerLook;
  private final boolean live;
  private final Set<ThreadTable.Entry> met = new HashSet<>();
  private final List<ThreadTable.Entry> waiting = new ArrayList<>();
  private int metWhenPruned;
  private boolean tooMany;
  private @Nullable Readers readers;

  /** They know classes by address, so they serve until one is unloaded. */
  private record Readers(long stamp, Executors executors, QueueReader queues, TaskMethods tasks) {}

  private record Found(Worker worker, String name, long executor, String className) {}

  /** A queue's length, and by their methods, some tasks that stand for it. */
  record Look(long executor, long length, Map<List<Frame>, Integer> tasks, String note) {
    /** Shares a weight among the methods. An offset from 0 to 1 decides how it is rounded. */
    Map<List<Frame>, Long> share(long weight, double offset) {
      if (tasks.isEmpty()) {
        return weight == 0 ? Map.of() : Map.of(List.of(UNKNOWN), weight);
      }
      double each = (double) weight / tasks.values().stream().mapToInt(Integer::intValue).sum();
      Map<List<Frame>, Long> shares = new LinkedHashMap<>();
      long given = 0;
      int seen = 0;
      for (Map.Entry<List<Frame>, Integer> task : tasks.entrySet()) {
        seen += task.getValue();
        long upTo = Math.min(weight, (long) (each * seen + offset));
        if (upTo > given) {
          shares.put(task.getKey(), upTo - given);
          given = upTo;
        }
      }
      return shares;
    }
  }

  /** The filter picks pools by their workers' names. */
  KnownPools(VmTables vm, ThreadFilter filter, int tasksPerLook, boolean live) {
    this.vm = vm;
    this.filter = filter;
    this.tasksPerLook = tasksPerLook;
    this.live = live;
    threads = vm.objects();
    heap = threads.heap();
  }

  /** Finds the pools of the threads that have started since the last call. */
  void update(Consumer<String> notes) {
    if (threads.areHidden()) {
      notes.accept("Queued tasks are left out, since this collector's heap cannot be read.");
      return;
    }
    List<ThreadTable.Entry> started = vm.threads().newerThan(met::contains);
    met.addAll(started);
    waiting.addAll(started);
    Map<Long, Pool> byExecutor = new HashMap<>();
    long[] readAt = {-1};
    while (!waiting.isEmpty()) {
      List<ThreadTable.Entry> batch =
          waiting.subList(Math.max(0, waiting.size() - BATCH), waiting.size());
      Optional<List<Found>> found = threads.read(() -> meet(batch, byExecutor, readAt));
      if (found.isEmpty()) {
        break;
      }
      found.get().forEach(one -> enlist(one, byExecutor));
      batch.clear();
    }
    if (met.size() > metWhenPruned + MOST_ENDED) {
      // At first, all that were met are alive.
      metWhenPruned = met.size() == started.size() ? met.size() : forgetEnded();
    }
    if (tooMany) {
      notes.accept("The queues of only " + MOST_POOLS + " executors are read.");
    }
  }

  /** Null if the pool could not be read this time. */
  @Nullable Look look(Pool pool, Consumer<String> notes) {
    Optional<Look> look = threads.read(() -> read(pool));
    // Most often the worker has ended. A queue that cannot be read at all must not cost a listing.
    if (look.isEmpty() && Integer.bitCount(++pool.failures) == 1) {
      forgetEnded();
      look = threads.read(() -> read(pool));
    }
    if (look.isEmpty()) {
      if (!pool.workers.isEmpty() && (pool.failures >= FAILURES_TO_NOTE || !live)) {
        notes.accept("The queue of \"" + pool.pool + "\" could not always be read.");
      }
      return null;
    }
    pool.failures = 0;
    if (!look.get().note.isEmpty()) {
      notes.accept(look.get().note);
    }
    return look.get();
  }

  private Look read(Pool pool) {
    Readers with = readers();
    long executor = executorOf(pool);
    long queue = executor == 0 ? 0 : with.executors.queueOf(executor);
    if (queue == 0) {
      throw new Unreadable();
    }
    Contents contents = with.queues.read(queue);
    Map<List<Frame>, Integer> tasks = new LinkedHashMap<>();
    for (long task : contents.tasks) {
      List<Frame> method = methodOf(task, with.tasks);
      if (!method.isEmpty()) {
        tasks.merge(method, 1, Integer::sum);
      }
    }
    return new Look(executor, contents.length, tasks, contents.note);
  }

  /** The length of a queue is worth having without them. */
  private static List<Frame> methodOf(long task, TaskMethods methods) {
    try {
      return methods.of(task);
    } catch (Unreadable | UnsupportedVmException notUnderstood) {
      return List.of(UNKNOWN);
    }
  }

  /** 0 if its first worker has ended. */
  private long executorOf(Pool pool) {
    try {
      if (pool.workers.isEmpty()) {
        return 0;
      }
      Worker worker = pool.workers.values().iterator().next();
      long thread = threads.threadOf(worker.thread()).address();
      return threads.idOf(thread) == worker.id()
          ? readers().executors.follow(thread, worker.path())
          : 0;
    } catch (Unreadable ended) {
      return 0;
    }
  }

  private List<Found> meet(List<ThreadTable.Entry> batch, Map<Long, Pool> byExecutor, long[] at) {
    Readers with = readers();
    List<Found> found = new ArrayList<>();
    for (ThreadTable.Entry entry : batch) {
      try {
        JavaHeap.Instance thread = threads.threadOf(entry);
        List<String> path = with.executors.pathFrom(thread.address());
        long executor = path == null ? 0 : with.executors.follow(thread.address(), path);
        long queue = executor == 0 ? 0 : with.executors.queueOf(executor);
        if (path != null && queue != 0 && !with.queues.isAlwaysEmpty(queue)) {
          String name = heap.text(heap.reference(thread.field("name")));
          Worker worker = new Worker(entry, threads.idOf(thread.address()), path);
          found.add(new Found(worker, name, executor, heap.className(executor)));
        }
      } catch (Unreadable ended) {
        // Its pool is found through another worker.
      }
    }
    if (!found.isEmpty() && at[0] != threads.collectionsBefore()) {
      at[0] = threads.collectionsBefore();
      byExecutor.clear();
      all.forEach(pool -> byExecutor.put(executorOf(pool), pool));
    }
    return found;
  }

  private void enlist(Found found, Map<Long, Pool> byExecutor) {
    if (!filter.takes(found.name) || found.name.startsWith("stackweave-")) {
      return;
    }
    Pool pool = byExecutor.get(found.executor);
    if (pool == null && all.size() < MOST_POOLS) {
      pool = new Pool(Pools.of(found.name), found.className);
      byExecutor.put(found.executor, pool);
      all.add(pool);
    }
    if (pool == null) {
      tooMany = true;
    } else {
      pool.workers.put(found.worker.id(), found.worker);
    }
  }

  /** Returns how many threads are alive. */
  private int forgetEnded() {
    Set<ThreadTable.Entry> alive = new HashSet<>(vm.threads().read());
    met.retainAll(alive);
    waiting.retainAll(alive);
    all.forEach(pool -> pool.workers.values().removeIf(one -> !alive.contains(one.thread())));
    all.removeIf(pool -> pool.workers.isEmpty());
    return alive.size();
  }

  private Readers readers() {
    HotSpot hotSpot = vm.hotSpot();
    long stamp = hotSpot.stamps().classesNow();
    if (readers == null || readers.stamp != stamp) {
      VmStructs structs = hotSpot.threads().structs();
      Ledger ledger = new Ledger(hotSpot.memory(), structs, hotSpot.facts().release());
      AnyObjects objects = new AnyObjects(heap, hotSpot.memory());
      DeclaredMethods methods = new DeclaredMethods(hotSpot.memory(), structs, ledger, heap);
      readers =
          new Readers(
              stamp,
              new Executors(heap, objects),
              new QueueReader(hotSpot.memory(), heap, objects, tasksPerLook, live),
              new TaskMethods(heap, objects, methods));
    }
    return Objects.requireNonNull(readers);
  }
}
