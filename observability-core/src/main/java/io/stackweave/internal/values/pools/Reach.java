package io.stackweave.internal.values.pools;

import io.stackweave.internal.hotspot.heap.AnyObjects.Shape;
import io.stackweave.internal.hotspot.heap.DeclaredField;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.values.frames.Fields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the threads that are nearest to some objects. It goes out from all threads at once, a step
 * at a time. What two threads reach at the same step is shared, as a service is, and leads no
 * further. Neither does a collection in an application's object, which is where leaks pile up.
 */
final class Reach {
  private static final int MOST_OBJECTS = 200_000;
  private static final int LONGEST_ARRAY = 1024;

  private static final List<String> DEAD_ENDS =
      List.of(
          "java.lang.String",
          "java.lang.Class",
          "java.lang.ClassLoader",
          "java.lang.Thread",
          "java.lang.ref.Reference",
          "jdk.internal.vm.Continuation");
  private static final List<String> COLLECTIONS =
      List.of("java.util.AbstractCollection", "java.util.AbstractMap");

  private final Fields fields;
  private final Set<Long> wanted;
  private final Set<Long> closed;
  private final Map<Long, Set<Long>> found = new HashMap<>();
  private final Map<Long, Node> met = new HashMap<>();
  private final IdentityHashMap<Shape, Role> roles = new IdentityHashMap<>();
  private List<Node> next = new ArrayList<>();
  private int step;

  private enum Role {
    DEAD_END,
    COLLECTION,
    PART_OF_COLLECTION,
    OTHER
  }

  private static final class Node {
    final long object, thread;
    final int step;

    /** Whether only collections lie between it and a variable. */
    final boolean loose;

    boolean shared;

    Node(long object, long thread, int step, boolean loose) {
      this.object = object;
      this.thread = thread;
      this.step = step;
      this.loose = loose;
    }
  }

  /** No path leads through the closed objects. */
  Reach(Fields fields, Set<Long> wanted, Set<Long> closed) {
    this.fields = fields;
    this.wanted = wanted;
    this.closed = closed;
  }

  void start(long thread, long object) {
    meet(object, thread, true);
  }

  /** Returns false if it gave up early. */
  boolean search(int mostSteps) {
    while (++step <= mostSteps && !next.isEmpty() && found.size() < wanted.size()) {
      List<Node> nodes = next;
      next = new ArrayList<>();
      for (Node node : nodes) {
        if (met.size() > MOST_OBJECTS) {
          return false;
        }
        if (!node.shared) {
          leave(node);
        }
      }
    }
    return true;
  }

  Set<Long> threadsAt(long object) {
    return found.getOrDefault(object, Set.of());
  }

  private void meet(long object, long thread, boolean loose) {
    if (object == 0 || (closed.contains(object) && !wanted.contains(object))) {
      return;
    }
    Node node = met.get(object);
    if (node == null) {
      node = new Node(object, thread, step, loose);
      met.put(object, node);
      next.add(node);
    }
    if (node.step == step) {
      node.shared |= node.thread != thread;
      if (wanted.contains(object)) {
        found.computeIfAbsent(object, first -> new HashSet<>()).add(thread);
      }
    }
  }

  private void leave(Node node) {
    try {
      Shape shape = fields.objects().shape(node.object);
      Role role = roles.computeIfAbsent(shape, Reach::roleOf);
      if (role == Role.DEAD_END || (role == Role.COLLECTION && !node.loose)) {
        return;
      }
      if (shape.classNames().get(0).startsWith("[")) {
        int length = Math.min(LONGEST_ARRAY, fields.heap().length(node.object));
        for (int i = 0; i < length; i++) {
          meet(fields.heap().element(node.object, i), node.thread, true);
        }
      }
      for (DeclaredField field : shape.fields()) {
        if (field.isReference()) {
          long object = fields.heap().reference(node.object + field.offset());
          meet(object, node.thread, node.loose && role != Role.OTHER);
        }
      }
    } catch (Unreadable noObject) {
      // If the heap has moved, the whole search is done again.
    }
  }

  private static Role roleOf(Shape shape) {
    List<String> classes = shape.classNames();
    String name = classes.get(0);
    if (name.startsWith("[")) {
      return name.length() == 2 ? Role.DEAD_END : Role.COLLECTION;
    }
    if (DEAD_ENDS.stream().anyMatch(classes::contains)) {
      return Role.DEAD_END;
    }
    if (COLLECTIONS.stream().anyMatch(classes::contains)) {
      return Role.COLLECTION;
    }
    return name.startsWith("java.util.") ? Role.PART_OF_COLLECTION : Role.OTHER;
  }
}
