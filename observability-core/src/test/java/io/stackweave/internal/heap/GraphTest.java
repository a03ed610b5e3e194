package io.stackweave.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.aggregate.Origin;
import io.stackweave.internal.heap.fold.Heaps;
import io.stackweave.internal.heap.fold.Retained;
import io.stackweave.internal.heap.graph.Catalog;
import io.stackweave.internal.heap.graph.Dominators;
import io.stackweave.internal.heap.graph.HeapSource;
import io.stackweave.internal.heap.graph.Link;
import io.stackweave.internal.heap.graph.ObjectGraph;
import io.stackweave.internal.heap.scratch.Ints;
import io.stackweave.internal.heap.scratch.Scratch;
import io.stackweave.internal.output.heap.HeapFrames;
import io.stackweave.internal.output.heap.HeapSummary;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Generated graphs, against what it means to dominate. */
class GraphTest {
  /** Object i is at address i, and takes 16 bytes. */
  private static final class Made implements HeapSource {
    final Catalog catalog = new Catalog();
    final List<List<int[]>> references = new ArrayList<>();
    final int[] ids;
    final int node = catalog.type(List.of("a.Node"));
    final int next = catalog.field(List.of("a.Node"), 0, "next");

    Made(int objects) {
      ids = new int[objects + 1];
      IntStream.rangeClosed(0, objects).forEach(unused -> references.add(new ArrayList<>()));
    }

    void refer(int from, int to, int link) {
      references.get(from).add(new int[] {to, link});
    }

    void root(int object, String field) {
      refer(0, object, catalog.staticField("a.Main", field));
    }

    BitSet reachableWithout(int removed) {
      BitSet seen = new BitSet();
      Deque<Integer> open = new ArrayDeque<>(List.of(0));
      while (!open.isEmpty()) {
        for (int[] reference : references.get(open.pop())) {
          if (reference[0] != removed && !seen.get(reference[0])) {
            seen.set(reference[0]);
            open.push(reference[0]);
          }
        }
      }
      return seen;
    }

    HeapSummary summary() {
      Retained.Taking taking = new Retained.Taking(new Origin("", 0, ""), Instant.EPOCH, 0, 1, "");
      return HeapSummary.of(
              Heaps.analyze(() -> false, scratch -> new Retained(this, scratch).record(taking)))
          .orElseThrow();
    }

    @Override
    public Catalog catalog() {
      return catalog;
    }

    @Override
    public void roots(References roots) {
      references.get(0).forEach(reference -> roots.reference(reference[0], reference[1]));
    }

    @Override
    public int visit(long address, int offeredId, Visitor visitor) {
      if (ids[(int) address] == 0) {
        ids[(int) address] = offeredId;
        visitor.object(node, 16);
        references.get((int) address).forEach(one -> visitor.reference(one[0], one[1]));
      }
      return ids[(int) address];
    }

    @Override
    public int idOf(long address) {
      return ids[(int) address];
    }

    @Override
    public long garbageBytes(long visitedBytes) {
      return 16L * (ids.length - 1) - visitedBytes;
    }

    @Override
    public List<String> notes(long dangling) {
      return List.of();
    }
  }

  @Test
  void anObjectDominatesExactlyWhatIsLostWithoutIt() {
    Random random = new Random(1);
    for (int round = 0; round < 60; round++) {
      int objects = 2 + random.nextInt(120);
      Made heap = new Made(objects);
      heap.root(1, "FIRST");
      heap.root(1 + random.nextInt(objects), "SECOND");
      for (int from = 1; from <= objects; from++) {
        for (int left = 1 + random.nextInt(2 + round % 2); left > 0; left--) {
          int near = Math.min(objects, from + 1 + random.nextInt(3));
          heap.refer(from, random.nextInt(4) == 0 ? 1 + random.nextInt(objects) : near, heap.next);
        }
      }
      try (Scratch scratch = new Scratch(() -> false)) {
        Ints dominators = Dominators.of(new ObjectGraph(heap, scratch), scratch);
        BitSet all = heap.reachableWithout(-1);
        for (int removed : all.stream().toArray()) {
          BitSet lost = (BitSet) all.clone();
          lost.andNot(heap.reachableWithout(removed));
          BitSet dominated = new BitSet();
          for (int object : all.stream().toArray()) {
            for (int at = heap.ids[object]; at != 0; at = dominators.get(at)) {
              dominated.set(object, dominated.get(object) || at == heap.ids[removed]);
            }
          }
          assertThat(dominated).as("round %d, object %d", round, removed).isEqualTo(lost);
        }
      }
    }
  }

  /** Climbing the list once for each item would take hours. */
  @Test
  void aLongListIsOneFrameAndItsSharedItemsHaveTheShortestPath() {
    int length = 200_000;
    Made heap = new Made(2 * length + 1);
    int index = 2 * length + 1;
    heap.root(index, "INDEX");
    heap.root(1, "LIST");
    for (int at = 1; at <= length; at++) {
      heap.refer(at, length + at, heap.catalog.field(List.of("a.Node"), 0, "item"));
      heap.refer(at, Math.min(length, at + 1), heap.next);
      heap.refer(index, length + at, heap.catalog.element);
    }

    assertThat(heap.summary().holders().stream().map(HeapSummary.Holder::sentence))
        .containsExactlyInAnyOrder(
            "3.05 MB (50%) is kept by the static field Main.LIST, 200,000 Node",
            "3.05 MB (50%) is kept by several holders, such as the static field Main.INDEX,"
                + " 200,000 Node");
  }

  @Test
  void aSharedObjectIsNotCreditedWithAnotherThatLiesBeyondIt() {
    Made heap = new Made(6);
    heap.root(1, "ONE");
    heap.root(2, "OTHER");
    heap.refer(1, 3, heap.catalog.element);
    heap.refer(2, 3, heap.catalog.element);
    heap.refer(3, 4, heap.next);
    heap.refer(2, 5, heap.next);
    heap.refer(5, 6, heap.next);
    heap.refer(6, 4, heap.next);

    assertThat(heap.summary().holders().stream().map(HeapSummary.Holder::bytes))
        .containsExactly(48L, 16L, 16L, 16L);
  }

  @Test
  void whatIsSharedAndTooSmallForAPathIsGivenNoRoot() {
    Made heap = new Made(5000);
    heap.root(1, "ONE");
    heap.root(2, "OTHER");
    heap.refer(1, 3, heap.next);
    heap.refer(2, 3, heap.next);
    heap.root(4, "LARGE");
    IntStream.range(4, 5000).forEach(at -> heap.refer(at, at + 1, heap.next));

    assertThat(heap.summary().holders().stream().map(HeapSummary.Holder::sentence))
        .contains("16 B (0%) is kept by several holders, a Node");
  }

  @Test
  void aWeakerReferenceKeepsOnlyWhatNoStrongerOneDoes() {
    Made heap = new Made(7);
    heap.root(1, "KEPT");
    heap.refer(1, 2, heap.next);
    heap.refer(0, 2, heap.catalog.local("worker", "a.Main.run"));
    heap.refer(0, 3, heap.catalog.local("worker", "a.Main.run"));
    heap.refer(1, 4, heap.catalog.link(Link.Kind.SOFT, HeapFrames.SOFT));
    heap.refer(4, 2, heap.next);
    heap.refer(4, 5, heap.next);
    heap.refer(1, 6, heap.catalog.link(Link.Kind.FINALIZER, HeapFrames.FINALIZERS));
    heap.refer(1, 7, heap.catalog.weak);

    HeapSummary summary = heap.summary();

    assertThat(summary.totals()).isEqualTo(new HeapSummary.Totals(48, 32, 16, 16, 0, 6, 0, 0));
    assertThat(summary.holders().stream().map(one -> one.bytes() + " " + one.root()))
        .containsExactly(
            "32 the static field a.Main.KEPT",
            "16 a local variable of a.Main.run in the thread \"worker\"");
  }
}
