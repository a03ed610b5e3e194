package io.stackweave.internal.heap.fold;

import io.stackweave.Event;
import io.stackweave.internal.aggregate.Origin;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.heap.graph.Catalog;
import io.stackweave.internal.heap.graph.Dominators;
import io.stackweave.internal.heap.graph.HeapSource;
import io.stackweave.internal.heap.graph.ObjectGraph;
import io.stackweave.internal.heap.scratch.Ints;
import io.stackweave.internal.heap.scratch.Scratch;
import io.stackweave.internal.output.heap.HeapFrames;
import io.stackweave.internal.output.heap.HeapSummary;
import io.stackweave.internal.output.text.Wording;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Makes a recording of what a heap's objects retain. */
public final class Retained {
  private static final int MAX_CLASSES = 200;

  /**
   * Where and when a heap was taken.
   *
   * @param pauseNanos how long the application stood still for it; 0 if it did not
   */
  public record Taking(Origin origin, Instant time, long pauseNanos, long id, String reason) {}

  private final Scratch scratch;
  private final ObjectGraph graph;
  private final Definitions.Builder definitions = new Definitions.Builder();
  private final Samples samples = new Samples();
  private final long garbageBytes;
  private final List<String> notes;

  /** Reads all that is needed of the source, which may be closed afterwards. */
  public Retained(HeapSource source, Scratch scratch) {
    this.scratch = scratch;
    graph = new ObjectGraph(source, scratch);
    garbageBytes = source.garbageBytes(graph.totalBytes());
    notes = new ArrayList<>(source.notes(graph.dangling()));
    if (garbageBytes > 0) {
      notes.add(HeapSummary.GARBAGE + Wording.size(garbageBytes));
    }
    source.release();
  }

  public Recording record(Taking taking) {
    Ints dominators = Dominators.of(graph, scratch);
    Folding folding = new Folding(graph, dominators, scratch);
    List<HeapSummary.Duplicate> duplicates = folding.loaders.describe(folding, dominators, scratch);
    folding.fold();
    Branch top = Branch.of(folding.chains, graph.catalog(), scratch);

    long time = ChronoUnit.NANOS.between(Instant.EPOCH, taking.time());
    definitions.location(new Location("Java heap", 0, 0, false, 0, -1, Map.of()));
    add(top, Definitions.NO_CONTEXT, time);
    Origin origin = taking.origin();
    Header header =
        new Header(
            taking.id(),
            new InterruptGenerator(Event.RETAINED, 0),
            time,
            Math.max(1, taking.pauseNanos()),
            0,
            -1,
            taking.reason(),
            notes,
            origin.host(),
            origin.pid(),
            origin.vm(),
            summarize(top, folding.loaders.count(), duplicates, taking).toProperties());
    return new Recording(header, definitions.build(), samples);
  }

  private void add(Branch branch, int parent, long time) {
    int context = parent;
    for (String frame : branch.frames) {
      context = under(context, frame);
    }
    if (branch.ownBytes > 0) {
      samples.append(time, 0, context, branch.ownBytes, ThreadState.UNKNOWN);
    }
    if (branch.smallBytes() > 0) {
      int rest = under(context, HeapFrames.SMALL);
      samples.append(time, 0, rest, branch.smallBytes(), ThreadState.UNKNOWN);
    }
    for (Branch child : branch.children) {
      add(child, context, time);
    }
  }

  private int under(int context, String frame) {
    return definitions.context(context, definitions.frame(Frame.stub(frame)));
  }

  private HeapSummary summarize(
      Branch top, int loaders, List<HeapSummary.Duplicate> duplicates, Taking taking) {
    Catalog catalog = graph.catalog();
    long[] counts = new long[catalog.typeCount()];
    long[] bytes = new long[catalog.typeCount()];
    long[] byStrength = new long[3];
    for (int id = 1; id < graph.size(); id++) {
      int type = graph.type(id);
      long own = graph.bytes(id);
      counts[type]++;
      bytes[type] += own;
      byStrength[id < graph.strongSize() ? 0 : id < graph.softSize() ? 1 : 2] += own;
      scratch.step(id);
    }
    return new HeapSummary(
        new HeapSummary.Totals(
            byStrength[0],
            byStrength[1],
            byStrength[2],
            garbageBytes,
            top.bytes - graph.totalBytes(),
            graph.size() - 1L,
            loaders,
            taking.pauseNanos()),
        Holders.of(top),
        IntStream.range(0, counts.length)
            .filter(type -> counts[type] > 0)
            .mapToObj(
                type ->
                    new HeapSummary.ClassCount(
                        catalog.type(type).name(), counts[type], bytes[type]))
            .sorted(Comparator.comparingLong(one -> -one.bytes()))
            .limit(MAX_CLASSES)
            .toList(),
        duplicates);
  }
}
