package io.stackweave.internal.queues;

import io.stackweave.internal.hotspot.heap.AnyObjects;
import io.stackweave.internal.hotspot.heap.DeclaredField;
import io.stackweave.internal.hotspot.heap.JavaHeap;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Reads the length of a queue and a bounded number of its tasks, while the application goes on
 * changing it. It throws {@link Unreadable}.
 */
final class QueueReader {
  /** A linked queue is followed for this many times the tasks that are read. */
  private static final int PASSED_PER_READ = 16;

  /** As many as a fork-join pool can have. */
  private static final int MOST_RINGS = 1 << 16;

  private static final String FROM_HEAD =
      "The methods of a long linked queue are estimated from the %d tasks at its head.";
  private static final String UNCOUNTED =
      "A queue that keeps no count was too long to count, so it is longer than is shown.";
  private static final String NO_CLOCK =
      "Scheduled tasks are left out, since a core file does not tell which of them were due.";

  private interface Layout {
    void read(QueueReader reader, long queue, Contents into);
  }

  /** By the simple names of classes, since libraries are often relocated. */
  private static final Map<String, Layout> LAYOUTS =
      Map.ofEntries(
          Map.entry("SynchronousQueue", (reader, queue, into) -> {}),
          Map.entry("LinkedBlockingQueue", QueueReader::linked),
          Map.entry("LinkedBlockingDeque", QueueReader::linked),
          Map.entry("LinkedTransferQueue", QueueReader::uncounted),
          Map.entry("ConcurrentLinkedQueue", QueueReader::uncounted),
          Map.entry("ArrayBlockingQueue", QueueReader::ring),
          Map.entry("PriorityBlockingQueue", QueueReader::priority),
          Map.entry("ScheduledThreadPoolExecutor$DelayedWorkQueue", QueueReader::scheduled),
          Map.entry("ForkJoinPool", QueueReader::forkJoin),
          Map.entry("BlockingArrayQueue", QueueReader::jetty),
          Map.entry("BaseMpscLinkedVarHandleArrayQueue", QueueReader::chunks),
          Map.entry("BaseMpscLinkedArrayQueue", QueueReader::chunks),
          Map.entry("BaseMpscLinkedAtomicArrayQueue", QueueReader::chunks));

  private final Memory memory;
  private final JavaHeap heap;
  private final AnyObjects objects;
  private final int limit;
  private final int reach;
  private final boolean live;

  /**
   * @param limit the most tasks that a look reads
   * @param live whether the process runs, by the same clock as this one
   */
  QueueReader(Memory memory, JavaHeap heap, AnyObjects objects, int limit, boolean live) {
    this.memory = memory;
    this.heap = heap;
    this.objects = objects;
    this.limit = limit;
    reach = limit * PASSED_PER_READ;
    this.live = live;
  }

  Contents read(long queue) {
    Contents contents = new Contents();
    Layout layout = layoutOf(queue);
    if (layout == null) {
      contents.note = "A queue of the class " + heap.className(queue) + " cannot be read.";
    } else {
      layout.read(this, queue, contents);
    }
    return contents;
  }

  /** Whether it hands each task straight to a worker. */
  boolean isAlwaysEmpty(long queue) {
    return objects.isA(queue, "java.util.concurrent.SynchronousQueue");
  }

  private @Nullable Layout layoutOf(long queue) {
    for (String name : objects.shape(queue).classNames()) {
      Layout layout = LAYOUTS.get(name.substring(name.lastIndexOf('.') + 1));
      if (layout != null) {
        return layout;
      }
    }
    return null;
  }

  private void linked(long queue, Contents into) {
    into.length = count(queue, "count");
    if (into.length > 0) {
      pickFromHead(
          walk(objects.follow(queue, objects.has(queue, "head") ? "head" : "first")), into);
    }
  }

  private void uncounted(long queue, Contents into) {
    List<Long> tasks = walk(objects.follow(queue, "head"));
    into.length = tasks.size();
    pickFromHead(tasks, into);
    into.note = into.length >= reach ? UNCOUNTED : "";
  }

  private void pickFromHead(List<Long> tasks, Contents into) {
    pick(tasks.size(), at -> tasks.get((int) at), into);
    into.note = into.length > reach ? FROM_HEAD.formatted(reach) : "";
  }

  /** A node that has been taken out points to itself. */
  private List<Long> walk(long first) {
    List<Long> tasks = new ArrayList<>();
    long node = first;
    // A transfer queue has nodes for the workers that wait, too.
    boolean transfers = node != 0 && objects.has(node, "isData");
    for (int steps = 0; node != 0 && tasks.size() < reach && steps < 2 * reach; steps++) {
      long task = objects.follow(node, "item");
      if (task != 0 && task != node && (!transfers || objects.number(node, "isData") != 0)) {
        tasks.add(task);
      }
      long next = objects.follow(node, "next");
      node = next == node ? 0 : next;
    }
    return tasks;
  }

  private void ring(long queue, Contents into) {
    into.length = count(queue, "count");
    pickFromRing(objects.follow(queue, "items"), objects.number(queue, "takeIndex"), into);
  }

  private void priority(long queue, Contents into) {
    into.length = count(queue, "size");
    pickFromRing(objects.follow(queue, "queue"), 0, into);
  }

  /** Its head and its tail are each the last number of a half of an array. */
  private void jetty(long queue, Contents into) {
    into.length = count(queue, "_size");
    long indexes = objects.follow(queue, "_indexes");
    long head = heap.firstElement(indexes) + Integer.BYTES * (heap.length(indexes) / 2 - 1L);
    pickFromRing(objects.follow(queue, "_elements"), memory.i32(head), into);
  }

  private void pickFromRing(long array, long head, Contents into) {
    if (into.length > 0) {
      int size = Unreadable.within(heap.length(array), into.length, Integer.MAX_VALUE);
      pick(into.length, at -> heap.element(array, Math.floorMod(head + at, size)), into);
    }
  }

  /** One at random from each of some equal parts, so that tasks which take turns all show. */
  private void pick(long length, LongUnaryOperator taskAt, Contents into) {
    long parts = Math.min(length, limit);
    for (long part = 0; part < parts; part++) {
      long at =
          ThreadLocalRandom.current().nextLong(part * length / parts, (part + 1) * length / parts);
      long task = taskAt.applyAsLong(at);
      if (task != 0) {
        into.tasks.add(task);
      }
    }
  }

  /** A binary heap by time, so the tasks that are due hang together at its top. */
  private void scheduled(long queue, Contents into) {
    long size = count(queue, "size");
    // A leader is a worker that waits for the first task's time.
    if (size == 0 || objects.follow(queue, "leader") != 0) {
      return;
    }
    if (!live) {
      into.note = NO_CLOCK;
      return;
    }
    long array = objects.follow(queue, "queue");
    Unreadable.within(heap.length(array), size, Integer.MAX_VALUE);
    long now = System.nanoTime();
    LongUnaryOperator dueAt = at -> ifDue(heap.element(array, (int) at), now);
    Deque<Long> open = new ArrayDeque<>(List.of(0L));
    while (!open.isEmpty() && into.tasks.size() < limit) {
      long at = open.remove();
      long task = at < size ? dueAt.applyAsLong(at) : 0;
      if (task != 0) {
        into.tasks.add(task);
        open.addAll(List.of(2 * at + 1, 2 * at + 2));
      }
    }
    into.length = into.tasks.size();
    if (!open.isEmpty() && size > limit) {
      Contents picked = new Contents();
      pick(size, dueAt, picked);
      into.length = Math.max(into.length, size * picked.tasks.size() / limit);
      if (!picked.tasks.isEmpty()) {
        into.tasks.clear();
        into.tasks.addAll(picked.tasks);
      }
    }
  }

  private long ifDue(long task, long now) {
    return task != 0 && objects.has(task, "time") && objects.number(task, "time") - now <= 0
        ? task
        : 0;
  }

  /** Each worker has a ring, and so have the threads that submit. */
  private void forkJoin(long pool, Contents into) {
    record Ring(long array, int base, int length) {}
    long queues = objects.follow(pool, objects.has(pool, "queues") ? "queues" : "workQueues");
    List<Ring> rings = new ArrayList<>();
    int count = queues == 0 ? 0 : Unreadable.within(heap.length(queues), 0, MOST_RINGS);
    for (int at = 0; at < count; at++) {
      long ring = heap.element(queues, at);
      int base = ring == 0 ? 0 : (int) objects.number(ring, "base");
      int length = ring == 0 ? 0 : (int) objects.number(ring, "top") - base;
      long array = length <= 0 ? 0 : objects.follow(ring, "array");
      if (array != 0) {
        rings.add(new Ring(array, base, Unreadable.within(length, 1, heap.length(array))));
        into.length += length;
      }
    }
    pick(
        into.length,
        at -> {
          long left = at;
          int index = 0;
          for (; left >= rings.get(index).length; index++) {
            left -= rings.get(index).length;
          }
          Ring ring = rings.get(index);
          return heap.element(ring.array, (ring.base + (int) left) & (heap.length(ring.array) - 1));
        },
        into);
  }

  /** JCTools' linked rings. Its indexes count in twos, and a plain object says to go on. */
  private void chunks(long queue, Contents into) {
    long index = objects.number(queue, "consumerIndex");
    into.length = Math.max(0, (objects.number(queue, "producerIndex") - index) >> 1);
    long ring = into.length == 0 ? 0 : elementsOf(objects.follow(queue, "consumerBuffer"));
    List<Long> tasks = new ArrayList<>();
    for (int step = 0; ring != 0 && step <= reach && tasks.size() < into.length; step++) {
      int link = heap.length(ring) - 1;
      long task = heap.element(ring, (int) (index >> 1) & (link - 1));
      if (task != 0 && objects.shape(task).classNames().size() == 1) {
        ring = elementsOf(heap.element(ring, link));
      } else {
        index += 2;
        tasks.add(task);
      }
    }
    pickFromHead(tasks, into);
  }

  /** 0 for anything else than an array or an atomic one. */
  private long elementsOf(long buffer) {
    if (objects.isA(buffer, "java.util.concurrent.atomic.AtomicReferenceArray")) {
      return objects.follow(buffer, "array");
    }
    return objects.isA(buffer, "[Ljava.lang.Object;") ? buffer : 0;
  }

  /** A number, or an atomic one. */
  private long count(long queue, String name) {
    for (DeclaredField field : objects.shape(queue).fields()) {
      if (field.name().equals(name)) {
        long count =
            field.isReference()
                ? objects.number(objects.follow(queue, name), "value")
                : objects.number(queue, name);
        return Math.max(0, count);
      }
    }
    throw new Unreadable();
  }
}
