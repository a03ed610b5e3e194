package io.stackweave.internal.heap.fold;

import io.stackweave.internal.heap.graph.Catalog;
import io.stackweave.internal.heap.graph.Type;
import io.stackweave.internal.heap.scratch.MappedFile;
import io.stackweave.internal.heap.scratch.Scratch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A chain that is large enough to be shown, with those that continue it, the largest first. */
final class Branch {
  /** What has less than this part of the heap is summed up under its parent. */
  private static final int SMALLEST_SHARE = 20_000;

  final @Nullable Branch parent;
  final List<String> frames;

  /** Null if it ends in a link. */
  final @Nullable Type type;

  final long count, ownBytes, bytes;
  final List<Branch> children = new ArrayList<>();

  private Branch(
      @Nullable Branch parent,
      List<String> frames,
      @Nullable Type type,
      long count,
      long ownBytes,
      long bytes) {
    this.parent = parent;
    this.frames = frames;
    this.type = type;
    this.count = count;
    this.ownBytes = ownBytes;
    this.bytes = bytes;
  }

  /** The top of the tree, which has no frame. */
  static Branch of(Chains chains, Catalog catalog, Scratch scratch) {
    MappedFile totals = scratch.file();
    for (int chain = chains.size() - 1; chain > 0; chain--) {
      totals.addLong(8L * chain, chains.bytes(chain));
      totals.addLong(8L * chains.parent(chain), totals.getLong(8L * chain));
      scratch.step(chain);
    }
    Branch top = new Branch(null, List.of(), null, 0, 0, totals.getLong(0));
    Map<Integer, Branch> kept = new HashMap<>(Map.of(Chains.TOP, top));
    for (int chain = 1; chain < chains.size(); chain++) {
      long bytes = totals.getLong(8L * chain);
      if (bytes > top.bytes / SMALLEST_SHARE) {
        Branch parent = Objects.requireNonNull(kept.get(chains.parent(chain)));
        int frame = chains.frame(chain);
        Branch branch =
            new Branch(
                parent,
                frames(catalog, frame),
                frame < 0 ? catalog.type(~frame) : null,
                chains.count(chain),
                chains.bytes(chain),
                bytes);
        parent.children.add(branch);
        kept.put(chain, branch);
      }
      scratch.step(chain);
    }
    kept.values()
        .forEach(branch -> branch.children.sort(Comparator.comparingLong(child -> -child.bytes)));
    return top;
  }

  static List<String> frames(Catalog catalog, int frame) {
    return frame < 0 ? List.of(catalog.type(~frame).name()) : catalog.link(frame).frames();
  }

  /** Root first. */
  List<String> path() {
    List<String> path = parent == null ? new ArrayList<>() : parent.path();
    path.addAll(frames);
    return path;
  }

  /** The bytes of the chains under it that are too small to be shown. */
  long smallBytes() {
    return bytes - ownBytes - children.stream().mapToLong(child -> child.bytes).sum();
  }
}
