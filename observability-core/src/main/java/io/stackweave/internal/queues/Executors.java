package io.stackweave.internal.queues;

import io.stackweave.internal.hotspot.heap.AnyObjects;
import io.stackweave.internal.hotspot.heap.DeclaredField;
import io.stackweave.internal.hotspot.heap.JavaHeap;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the executor that a thread works for, from the task that the thread was started with. */
final class Executors {
  static final String FORK_JOIN = "java.util.concurrent.ForkJoinPool";
  private static final int MOST_WRAPPERS = 6;

  /** By the end of its name, since libraries are often relocated; and its queue's field. */
  private record Kind(String className, String field) {}

  private static final List<Kind> KINDS =
      List.of(
          new Kind("java.util.concurrent.ThreadPoolExecutor", "workQueue"),
          new Kind("tomcat.util.threads.ThreadPoolExecutor", "workQueue"),
          new Kind("jetty.util.thread.QueuedThreadPool", "_jobs"),
          new Kind("util.concurrent.SingleThreadEventExecutor", "taskQueue"));

  private final JavaHeap heap;
  private final AnyObjects objects;

  Executors(JavaHeap heap, AnyObjects objects) {
    this.heap = heap;
    this.objects = objects;
  }

  /** The fields that lead from a {@code Thread} to its executor; null if it has none. */
  @Nullable List<String> pathFrom(long thread) {
    if (objects.isA(thread, "java.util.concurrent.ForkJoinWorkerThread")) {
      // The virtual threads that wait for a carrier are sampled as threads.
      return objects.isA(thread, "jdk.internal.misc.CarrierThread") ? null : List.of("pool");
    }
    List<String> path =
        new ArrayList<>(
            heap.expect(thread, "java.lang.Thread").has("holder")
                ? List.of("holder", "task")
                : List.of("target"));
    return search(follow(thread, path), path) ? path : null;
  }

  /** A thread's class may have a field of the same name as the JDK's. */
  long follow(long thread, List<String> path) {
    String first = path.get(0);
    long reached =
        first.equals("pool")
            ? heap.field(thread, "java.util.concurrent.ForkJoinWorkerThread", first)
            : heap.field(thread, "java.lang.Thread", first);
    return objects.follow(reached, path.subList(1, path.size()).toArray(String[]::new));
  }

  /** A fork-join pool is its own queue. 0 if the object is no executor. */
  long queueOf(long executor) {
    if (objects.isA(executor, FORK_JOIN)) {
      return executor;
    }
    for (String name : objects.shape(executor).classNames()) {
      for (Kind kind : KINDS) {
        if (name.endsWith(kind.className)) {
          return objects.follow(executor, kind.field);
        }
      }
    }
    return 0;
  }

  /** A worker is an inner class of its executor, and thread factories wrap it in runnables. */
  private boolean search(long task, List<String> path) {
    if (task == 0 || path.size() > MOST_WRAPPERS + 2) {
      return false;
    }
    String name = objects.shape(task).classNames().get(0);
    for (DeclaredField field : objects.shape(task).fields()) {
      boolean outer = field.name().equals("this$0") && isOfExecutor(name);
      if (outer || field.descriptor().equals("Ljava/lang/Runnable;")) {
        long held = heap.reference(task + field.offset());
        path.add(field.name());
        if (outer ? held != 0 : search(held, path)) {
          return true;
        }
        path.remove(path.size() - 1);
      }
    }
    return false;
  }

  private static boolean isOfExecutor(String innerClass) {
    return KINDS.stream().anyMatch(kind -> innerClass.contains(kind.className + "$"));
  }
}
