package io.stackweave.internal.definitions;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * An executor's queue. In a wall profile it is a location that is no thread: each of its samples
 * counts tasks at one instant, times the intervals that the look stands for. A stack is {@link
 * #frameOf} with the task's method below it.
 *
 * @param pool its workers' name, with a star for their number
 * @param executor the executor's class
 * @param workers Java's ids of its threads
 */
public record Queue(String pool, String executor, List<Long> workers) {
  public static final String MARK = "queue";
  private static final String EXECUTOR = "queue.executor";
  private static final String WORKERS = "queue.workers";

  public Queue {
    workers = List.copyOf(workers);
  }

  /** From the properties of a location that {@link Location#isQueue is one}. */
  public static Queue of(Map<String, String> properties) {
    return new Queue(
        properties.getOrDefault(MARK, ""),
        properties.getOrDefault(EXECUTOR, ""),
        Stream.of(properties.getOrDefault(WORKERS, "").split(",", -1))
            .filter(id -> id.matches("\\d{1,18}"))
            .map(Long::valueOf)
            .toList());
  }

  public Map<String, String> toProperties() {
    String ids = workers.stream().map(String::valueOf).collect(joining(","));
    return Map.of(MARK, pool, EXECUTOR, executor, WORKERS, ids);
  }

  public Location toLocation() {
    return new Location(frameOf(pool).name(), 0, 0, true, 0, -1, toProperties());
  }

  /** The root of a pool's stacks. */
  public static Frame frameOf(String pool) {
    return Frame.stub("[queued in " + pool + "]");
  }

  /** A recording's threads alone. */
  public static Recording without(Recording recording) {
    List<Location> locations = recording.definitions().locations();
    return locations.stream().noneMatch(Location::isQueue)
        ? recording
        : recording.keeping(sample -> !locations.get(sample.location()).isQueue());
  }

  /** The weight of a recording's queued tasks. */
  public static long weightIn(Recording recording) {
    List<Location> locations = recording.definitions().locations();
    long weight = 0;
    if (locations.stream().anyMatch(Location::isQueue)) {
      for (Sample sample : recording.samples()) {
        weight += locations.get(sample.location()).isQueue() ? sample.weight() : 0;
      }
    }
    return weight;
  }
}
