package io.stackweave.internal.output.waits;

import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Queue;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.properties.DumpedQueue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The tasks that waited for one pool, in a wall profile or a dump.
 *
 * @param pool its workers' name, with a star for their number
 * @param executor the executor's class
 * @param workers those of its threads that the recording has
 * @param length how many tasks waited: in a profile, on average over all its time
 * @param nanos how long they waited, all together; 0 in a dump
 * @param tasks the commonest first
 */
public record Backlog(
    String pool,
    String executor,
    List<Location> workers,
    double length,
    long nanos,
    List<Task> tasks) {

  /**
   * The part of a backlog that will run one method.
   *
   * @param method {@code pkg.Class.method}, or a remark in square brackets if that is not known
   * @param place its file and first line, or empty. Nothing else tells one lambda from the next.
   */
  public record Task(String method, String place, double length, long nanos) {
    private static Task of(String label, double length, long nanos) {
      int split = label.endsWith(")") ? label.lastIndexOf(" (") : -1;
      return split < 0
          ? new Task(label, "", length, nanos)
          : new Task(
              label.substring(0, split),
              label.substring(split + 2, label.length() - 1),
              length,
              nanos);
    }

    public String withLine() {
      return place.isEmpty() ? method : method + " (" + place + ")";
    }
  }

  /** The longest first. A pool in whose queue no task was seen has none. */
  public static List<Backlog> allOf(Recording recording) {
    Map<String, Sum> pools = new TreeMap<>();
    for (DumpedQueue dumped : DumpedQueue.allOf(recording.header())) {
      dumped.tasks().forEach(Sum.of(dumped.queue(), pools)::add);
    }
    boolean dump = !pools.isEmpty();
    List<Location> locations = recording.definitions().locations();
    Sum[] sums = new Sum[locations.size()];
    for (Sample sample : recording.samples()) {
      Location row = locations.get(sample.location());
      if (row.isQueue()) {
        if (sums[sample.location()] == null) {
          sums[sample.location()] = Sum.of(Queue.of(row.properties()), pools);
        }
        String method = DumpedQueue.labelOf(recording.definitions().frame(sample.context()));
        sums[sample.location()].add(method, sample.weight());
      }
    }
    long period = recording.header().generator().periodNanos();
    double perWeight = dump ? 1 : (double) period / Math.max(1, recording.header().durationNanos());
    List<Backlog> all = new ArrayList<>();
    pools.values().forEach(sum -> all.add(sum.toBacklog(locations, perWeight, period)));
    all.sort(Comparator.comparingDouble(backlog -> -backlog.length));
    return all;
  }

  private static final class Sum {
    private final Queue queue;
    private final Set<Long> workers = new HashSet<>();
    private final Map<String, String> labels = new TreeMap<>();
    private final Map<String, Long> weights = new TreeMap<>();

    private Sum(Queue queue) {
      this.queue = queue;
    }

    /** A pool has a location for each period of a history in which its workers differed. */
    static Sum of(Queue queue, Map<String, Sum> pools) {
      Sum sum = pools.computeIfAbsent(queue.pool(), first -> new Sum(queue));
      sum.workers.addAll(queue.workers());
      return sum;
    }

    /** A method's place is known only once its class has been looked up. */
    void add(String label, long weight) {
      String method = Task.of(label, 0, 0).method;
      labels.merge(method, label, (one, other) -> one.length() >= other.length() ? one : other);
      weights.merge(method, weight, Long::sum);
    }

    Backlog toBacklog(List<Location> threads, double perWeight, long period) {
      long total = weights.values().stream().mapToLong(Long::longValue).sum();
      return new Backlog(
          queue.pool(),
          queue.executor(),
          threads.stream().filter(thread -> workers.contains(thread.javaId())).toList(),
          total * perWeight,
          total * period,
          weights.entrySet().stream()
              .map(
                  e ->
                      Task.of(
                          labels.getOrDefault(e.getKey(), e.getKey()),
                          e.getValue() * perWeight,
                          e.getValue() * period))
              .sorted(Comparator.comparingDouble(task -> -task.length))
              .toList());
    }
  }
}
