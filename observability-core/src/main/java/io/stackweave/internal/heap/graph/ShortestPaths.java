package io.stackweave.internal.heap.graph;

import io.stackweave.internal.heap.scratch.Ints;
import io.stackweave.internal.heap.scratch.Scratch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/** Finds a shortest path from a root to an object, by searching backwards from the object. */
public final class ShortestPaths {
  /** An object, and how the one before it refers to it. */
  public record Step(int id, int link) {}

  /** A linked list can make even the shortest path millions long. Its two ends tell enough. */
  private static final int KEPT_AT_EACH_END = 32;

  private final ObjectGraph graph;
  private final Scratch scratch;
  private final IntPredicate isRoot;

  /** Each entry has an object, the entry that it refers to, and the link. */
  private final Ints queue;

  private final Ints seenIn;
  private int search;
  private long queued;
  private long stepsLeft;

  /** A path may also begin with an object that counts as a root. */
  public ShortestPaths(ObjectGraph graph, Scratch scratch, IntPredicate isRoot) {
    this.graph = graph;
    this.scratch = scratch;
    this.isRoot = isRoot;
    queue = scratch.ints();
    seenIn = scratch.ints();
    stepsLeft = 3L * graph.size() + 20_000_000;
  }

  /**
   * Root first, without {@link ObjectGraph#ROOT} or what counts as a root. Empty once the searches
   * together have cost a few times the graph's size.
   */
  public List<Step> to(int target) {
    search++;
    queued = 0;
    add(target, -1, 0);
    for (int entry = 0; entry < queued && stepsLeft > 0; entry++) {
      int id = queue.get(3L * entry);
      int toward = entry;
      long before = queued;
      graph.referrers(id, (from, link) -> add(from, toward, link));
      for (long added = before; added < queued; added++) {
        int from = queue.get(3 * added);
        if (from == ObjectGraph.ROOT || isRoot.test(from)) {
          return pathFrom((int) added);
        }
      }
    }
    return List.of();
  }

  private void add(int id, int toward, int link) {
    scratch.step(--stepsLeft);
    if (seenIn.get(id) != search) {
      seenIn.set(id, search);
      queue.set(3 * queued, id);
      queue.set(3 * queued + 1, toward);
      queue.set(3 * queued++ + 2, link);
    }
  }

  private List<Step> pathFrom(int root) {
    List<Step> path = new ArrayList<>();
    for (long entry = root; entry > 0; entry = queue.get(3 * entry + 1)) {
      if (path.size() == 2 * KEPT_AT_EACH_END) {
        path.remove(KEPT_AT_EACH_END);
      }
      path.add(new Step(queue.get(3L * queue.get(3 * entry + 1)), queue.get(3 * entry + 2)));
    }
    return path;
  }
}
