package io.stackweave.internal.sampling.events;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.sampling.EventSource;
import io.stackweave.internal.sampling.KnownThread;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.Unwinder;
import io.stackweave.internal.sampling.memory.Followed;
import io.stackweave.internal.sampling.memory.HeapAllocator;
import io.stackweave.internal.sampling.memory.Survivors.Kept;
import io.stackweave.internal.sampling.memory.Total;
import io.stackweave.internal.target.SampleRecord;
import java.util.concurrent.TimeUnit;

/**
 * Live bytes on the Java heap. Only a collection tells garbage from a leak, so an object counts
 * once it has survived one. The rest is no sample, and the header has its sum.
 */
final class LiveHeapSource extends LiveSource {
  /** The probe needs a look between two collections to tell what the second has examined. */
  private static final long WATCH_PERIOD = TimeUnit.MILLISECONDS.toNanos(20);

  private final HeapAllocator heap;
  private boolean collected;
  private long notSampled;

  private LiveHeapSource(
      CaptureOptions options, Sampler sampler, Unwinder unwinder, HeapAllocator heap) {
    super(options, sampler, unwinder, heap);
    this.heap = heap;
  }

  static EventSource of(CaptureOptions options, Sampler sampler, Unwinder unwinder) {
    HeapAllocator heap = new HeapAllocator(sampler.probe(), unwinder.vm(), options.intervalBytes());
    return new LiveHeapSource(options, sampler, unwinder, heap);
  }

  @Override
  public long tick() {
    if (heap.watch()) {
      notFollowed += survivors().takeNotKnown();
    }
    return Math.min(WATCH_PERIOD, super.tick());
  }

  @Override
  void acceptSample(KnownThread thread, SampleRecord record) {
    if (record.allocationKey() != Followed.NO_KEY) {
      heap.follows(record.weight());
    }
    super.acceptSample(thread, record);
  }

  @Override
  void beforeCounting() {
    collected = (options.gc() || needsCollection()) && probe.allocations().heapCollect();
    heap.watch();
  }

  /** Under generational ZGC, most captures would otherwise end with nothing known. */
  private boolean needsCollection() {
    if (!heap.mayCollectUnasked()) {
      return false;
    }
    heap.watch();
    survivors().sweep();
    return survivors().notKnown() > survivors().left().stream().mapToLong(Kept::liveBytes).sum();
  }

  /** It may all be garbage. */
  @Override
  void show(Total.Shortfall shortfall, Collector ended) {
    notSampled = shortfall.sum();
  }

  @Override
  void conclude(Collector ended) {
    super.conclude(ended);
    if (options.gc() && !collected) {
      note(
          "The JVM did not run the garbage collection that was asked for. Shenandoah refuses under"
              + " -XX:+DisableExplicitGC, and other collectors while native code holds an array.");
    }
    if (collected && !options.gc()) {
      note("It ended with one of ZGC's major collections, during which the application runs on.");
    }
    leaveOut(notExamined, whyNotExamined());
    leaveOut(
        notFollowed,
        "It was not followed, because ZGC keeps a young object alive while it is followed, and"
            + " more might have filled the heap.");
    leaveOut(notSampled, "It was not sampled.");
    long notKnown = notExamined + notFollowed + notSampled;
    if (notKnown > 0) {
      ended.describeCapture(Header.NOT_KNOWN_LIVE, Long.toString(notKnown));
    }
  }

  private String whyNotExamined() {
    if (heap.needsMajorCollection()) {
      return "ZGC tells only of objects that have grown old and then met a major collection. The"
          + " option gc=true (--gc) ends with one that looks at all, while the application"
          + " runs on.";
    }
    return "No garbage collection has looked at it yet. Capture for longer"
        + (options.gc()
            ? "."
            : ", or end with one by the option gc=true (--gc), which pauses the application.");
  }

  private void leaveOut(long bytes, String why) {
    if (bytes > 0) {
      note("Left out: " + Wording.size(bytes) + " that is not known to be live. " + why);
    }
  }
}
