package io.stackweave.internal.output;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Queue;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Values;
import io.stackweave.internal.definitions.properties.SingleWaits;
import io.stackweave.internal.output.otf2.ArchiveWriter;
import io.stackweave.internal.output.otlp.OtlpWriter;
import java.util.BitSet;

/**
 * The most that each writer's tables take, with the slack of growing arrays. {@code HeapNeedsTest}
 * writes every format with no more than this free.
 */
final class HeapNeeds {
  private static final long BUFFERS = 1 << 20;

  // In bytes: for a calling context, a sum by stack, a frame or thread, and a span.
  private static final long IN_NAME_TREE = 10;
  private static final long IN_TREE_WITH_TOTALS = 16;
  private static final long IN_TALLY = 72;
  private static final long NAMED = 300;
  private static final long WAIT = 110;
  private static final long SPAN = 130;

  private HeapNeeds() {}

  static long of(Recording recording, FormatRequest request) {
    Definitions definitions = recording.definitions();
    long contexts = definitions.contextCount();
    long samples = recording.samples().size();
    long names = NAMED * (definitions.frames().size() + definitions.locations().size());
    long tables =
        switch (request.format()) {
          case TEXT ->
              IN_TREE_WITH_TOTALS * contexts
                  + 2 * IN_TALLY * leaves(recording)
                  + SPAN * spans(recording);
          case COLLAPSED ->
              IN_NAME_TREE * contexts
                  + IN_TALLY * (request.has("threads") ? samples : leaves(recording));
          case JSON -> 4 * contexts + IN_TALLY * samples + SPAN * spans(recording) + names;
          case HTML ->
              recording.header().event() == Event.SNAPSHOT ? 48 * contexts + names : 5 * contexts;
          case PPROF -> 4 * contexts + 2 * names + 128 * Math.min(samples, 1 << 14);
          case SPEEDSCOPE -> 4 * contexts + 4 * samples;
          case JFR -> contexts;
          case OTLP -> Math.min(OtlpWriter.HEAP_NEEDED, 10 * recording.bytes());
          case OTF2 -> ArchiveWriter.heapNeeded(recording);
        };
    // A thread with values shares the text of its stack with no other.
    tables +=
        request.format() == OutputFormat.TEXT ? 2 * Values.bytesIn(definitions.locations()) : 0;
    // A slice is a copy. So is one side of a lock profile, and a slice of that.
    long copies = recording.header().event() == Event.LOCK ? 1 : 0;
    if (request.slice().changes(recording)) {
      copies++;
    }
    // A report or a page has the threads apart from the queues, and lists waits and traces.
    boolean reports =
        request.format() == OutputFormat.TEXT || request.format() == OutputFormat.HTML;
    if (recording.header().event() == Event.WALL && reports) {
      tables += WAIT * waits(recording) + SPAN * spans(recording);
    }
    if (Queue.weightIn(recording) > 0) {
      copies++;
    }
    return BUFFERS + names + copies * recording.bytes() + Math.max(tables, copies * 5 * contexts);
  }

  private static long leaves(Recording recording) {
    BitSet leaves = new BitSet();
    recording.samples().forEach(sample -> leaves.set(sample.context()));
    return leaves.cardinality();
  }

  private static long waits(Recording recording) {
    SingleWaits single = new SingleWaits(recording);
    return recording.samples().stream().filter(sample -> single.nanos(sample) > 0).count();
  }

  private static long spans(Recording recording) {
    return recording.samples().stream().filter(sample -> sample.span() != null).count();
  }
}
