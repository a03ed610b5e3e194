package io.stackweave.internal.definitions.properties;

import static java.util.stream.Collectors.joining;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Queue;
import io.stackweave.internal.definitions.SourceCodeLocation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A queue that a snapshot found tasks in. It is kept in {@link Header#properties()}, since a
 * snapshot's samples are its threads.
 *
 * @param tasks by the method that they will run, how many wait; the commonest first
 */
public record DumpedQueue(Queue queue, Map<String, Long> tasks) {
  private static final String TASKS = "queue.tasks";

  /** A task's method with its place, as {@link #tasks} has it. */
  public static String labelOf(Frame method) {
    SourceCodeLocation source = method.source();
    return method.name()
        + (source.line() > 0 ? " (" + source.file() + ":" + source.line() + ")" : "");
  }

  public long length() {
    return tasks.values().stream().mapToLong(Long::longValue).sum();
  }

  public static List<DumpedQueue> allOf(Header header) {
    List<DumpedQueue> queues = new ArrayList<>();
    while (header.properties().containsKey(Queue.MARK + suffix(queues.size()))) {
      Map<String, String> own = new HashMap<>();
      for (String name : Queue.of(Map.of()).toProperties().keySet()) {
        own.put(name, header.property(name + suffix(queues.size())));
      }
      Map<String, Long> tasks = new LinkedHashMap<>();
      header
          .property(TASKS + suffix(queues.size()))
          .transform(all -> Stream.of(all.split(";", -1)))
          .map(line -> line.split(" ", 2))
          .filter(words -> words.length == 2 && words[0].matches("\\d{1,15}"))
          .forEach(words -> tasks.put(words[1], Long.valueOf(words[0])));
      queues.add(new DumpedQueue(Queue.of(own), tasks));
    }
    return queues;
  }

  public static Map<String, String> toProperties(List<DumpedQueue> queues) {
    Map<String, String> properties = new HashMap<>();
    for (int index = 0; index < queues.size(); index++) {
      String suffix = suffix(index);
      DumpedQueue one = queues.get(index);
      one.queue.toProperties().forEach((name, value) -> properties.put(name + suffix, value));
      properties.put(
          TASKS + suffix,
          one.tasks.entrySet().stream()
              .map(task -> task.getValue() + " " + task.getKey())
              .collect(joining(";")));
    }
    return properties;
  }

  private static String suffix(int index) {
    return "." + (index + 1);
  }
}
