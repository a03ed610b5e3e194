package io.stackweave.internal.heap.fold;

import io.stackweave.internal.heap.graph.ObjectGraph;
import io.stackweave.internal.heap.scratch.Ints;
import io.stackweave.internal.heap.scratch.Scratch;
import io.stackweave.internal.output.heap.HeapFrames;
import io.stackweave.internal.output.heap.HeapSummary;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** The class loaders that are duplicates: of one type, and with a class of the same name. */
final class Loaders {
  private static final int MAX_ROWS = 20;

  private final ObjectGraph graph;

  /** By the id of a duplicate: a class that its twins define too. */
  private final Map<Integer, String> duplicates = new TreeMap<>();

  private final Set<Integer> all = new HashSet<>();

  private record Definition(int loaderType, String name) {}

  private record Row(int loaderType, String example, int chain) {}

  Loaders(ObjectGraph graph) {
    this.graph = graph;
    Map<Definition, Integer> first = new HashMap<>();
    for (ObjectGraph.LoadedClass one : graph.classes()) {
      if (one.loader() != 0 && one.loader() < graph.strongSize()) {
        all.add(one.loader());
        Integer twin =
            first.putIfAbsent(new Definition(graph.type(one.loader()), one.name()), one.loader());
        if (twin != null && twin != one.loader() && !one.name().endsWith("]")) {
          duplicates.merge(twin, one.name(), Loaders::earlier);
          duplicates.merge(one.loader(), one.name(), Loaders::earlier);
        }
      }
    }
  }

  int count() {
    return all.size();
  }

  boolean isDuplicate(int loader) {
    return duplicates.containsKey(loader);
  }

  /** Those that are kept in the same way make one row. For use before the objects are folded. */
  List<HeapSummary.Duplicate> describe(Folding folding, Ints dominators, Scratch scratch) {
    if (duplicates.isEmpty()) {
      return List.of();
    }
    Map<Integer, Long> bytes = retained(dominators, scratch);
    List<Integer> order = new ArrayList<>(duplicates.keySet());
    order.sort(Comparator.comparingLong(loader -> -bytes.getOrDefault(loader, 0L)));
    Map<Row, long[]> rows = new LinkedHashMap<>();
    for (int loader : order) {
      String example = Objects.requireNonNull(duplicates.get(loader));
      Row row = new Row(graph.type(loader), example, folding.pathTo(loader, Chains.TOP));
      long[] sums = rows.computeIfAbsent(row, first -> new long[2]);
      sums[0]++;
      sums[1] += bytes.getOrDefault(loader, 0L);
    }
    return rows.entrySet().stream()
        .sorted(Comparator.comparingLong(row -> -row.getValue()[1]))
        .limit(MAX_ROWS)
        .map(row -> describe(row.getKey(), row.getValue(), folding.chains))
        .toList();
  }

  private HeapSummary.Duplicate describe(Row row, long[] sums, Chains chains) {
    List<String> path = new ArrayList<>();
    for (int at = row.chain(); at > 0; at = chains.parent(at)) {
      path.addAll(0, Branch.frames(graph.catalog(), chains.frame(at)));
    }
    return new HeapSummary.Duplicate(
        graph.catalog().type(row.loaderType()).name(),
        row.example(),
        sums[0],
        sums[1],
        HeapFrames.rootInWords(path),
        path);
  }

  /** A loader and its classes keep each other, so what any of them dominates is the loader's. */
  private Map<Integer, Long> retained(Ints dominators, Scratch scratch) {
    List<Integer> loaders = new ArrayList<>(duplicates.keySet());
    Ints owners = scratch.ints();
    for (int at = 0; at < loaders.size(); at++) {
      owners.set(loaders.get(at), at + 1);
    }
    for (ObjectGraph.LoadedClass one : graph.classes()) {
      if (isDuplicate(one.loader())) {
        owners.set(one.id(), owners.get(one.loader()));
      }
    }
    long[] sums = new long[loaders.size() + 1];
    for (int id = 1; id < graph.size(); id++) {
      int owner = owners.get(id) == 0 ? owners.get(dominators.get(id)) : owners.get(id);
      if (owner != 0) {
        owners.set(id, owner);
        sums[owner] += graph.bytes(id);
      }
      scratch.step(id);
    }
    owners.file().close();
    Map<Integer, Long> bytes = new HashMap<>();
    for (int at = 0; at < loaders.size(); at++) {
      bytes.put(loaders.get(at), sums[at + 1]);
    }
    return bytes;
  }

  private static String earlier(String one, String other) {
    return one.compareTo(other) <= 0 ? one : other;
  }
}
