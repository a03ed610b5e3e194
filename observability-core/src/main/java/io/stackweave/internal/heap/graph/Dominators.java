package io.stackweave.internal.heap.graph;

import io.stackweave.internal.heap.scratch.Ints;
import io.stackweave.internal.heap.scratch.Scratch;
import java.util.stream.Stream;

/**
 * Finds each object's immediate dominator: the nearest object that every path from a root passes.
 *
 * <p>This is Semi-NCA. Its second step climbs the tree, which is quadratic for a linked list whose
 * items are also held elsewhere, so each object also gets a pointer that skips ahead.
 */
public final class Dominators {
  private final ObjectGraph graph;
  private final Scratch scratch;

  /** First the semidominators. */
  private final Ints dominators;

  private final Ints ancestors, best, path;

  private Dominators(ObjectGraph graph, Scratch scratch) {
    this.graph = graph;
    this.scratch = scratch;
    dominators = scratch.ints();
    ancestors = scratch.ints();
    best = scratch.ints();
    path = scratch.ints();
  }

  /** By id. A dominator's id is lower than that of what it dominates. */
  public static Ints of(ObjectGraph graph, Scratch scratch) {
    Dominators finder = new Dominators(graph, scratch);
    finder.findSemidominators();
    finder.findDominators();
    Stream.of(finder.ancestors, finder.best, finder.path).forEach(ints -> ints.file().close());
    return finder.dominators;
  }

  private void findSemidominators() {
    long steps = 0;
    for (int id = graph.size() - 1; id > 0; id--) {
      int parent = graph.parent(id);
      int semi = parent;
      for (int edge = graph.firstEdge(id); edge != 0 && semi != 0; edge = graph.nextEdge(edge)) {
        int from = graph.edgeSource(edge);
        semi = Math.min(semi, from < id ? from : lowestAbove(from, id));
        scratch.step(++steps);
      }
      dominators.set(id, semi);
      best.set(id, semi);
      ancestors.set(id, parent);
      scratch.step(++steps);
    }
  }

  /** The lowest semidominator of an object and of its ancestors that come after the current one. */
  private int lowestAbove(int start, int current) {
    int depth = 0;
    int at = start;
    for (int above = ancestors.get(at); above > current; above = ancestors.get(at)) {
      path.set(depth++, at);
      at = above;
    }
    int lowest = best.get(at);
    int top = ancestors.get(at);
    while (depth > 0) {
      at = path.get(--depth);
      lowest = Math.min(lowest, best.get(at));
      best.set(at, lowest);
      ancestors.set(at, top);
    }
    return lowest;
  }

  private void findDominators() {
    Ints depths = ancestors;
    Ints skips = best;
    for (int id = 1; id < graph.size(); id++) {
      int semi = dominators.get(id);
      int above = graph.parent(id);
      while (above > semi) {
        int far = skips.get(above);
        above = far > semi ? far : dominators.get(above);
      }
      dominators.set(id, above);
      int depth = depths.get(above);
      int skip = skips.get(above);
      int further = skips.get(skip);
      boolean even = depth - depths.get(skip) == depths.get(skip) - depths.get(further);
      depths.set(id, depth + 1);
      skips.set(id, even ? further : above);
      scratch.step(id);
    }
  }
}
