package io.stackweave.internal.queues;

import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Queue;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An executor. It moves in the heap, so it is found anew through a worker for each look. */
final class Pool implements SampledThread {
  /** A thread, and the fields that lead from it to its executor. */
  record Worker(ThreadTable.Entry thread, long id, List<String> path) {}

  final Map<Long, Worker> workers = new LinkedHashMap<>();

  /** The intervals before this one have been counted; -1 before the first look. */
  long countedUntil = -1;

  /** How many looks in a row have found its queue empty. */
  int emptyLooks;

  /** How many looks in a row have failed. */
  int failures;

  final String pool;
  private final String executor;

  Pool(String pool, String executor) {
    this.pool = pool;
    this.executor = executor;
  }

  Queue queue() {
    return new Queue(pool, executor, workers.keySet().stream().sorted().toList());
  }

  @Override
  public String name() {
    return Queue.frameOf(pool).name();
  }

  @Override
  public boolean isQueue() {
    return true;
  }

  @Override
  public Location toLocation() {
    return queue().toLocation();
  }
}
