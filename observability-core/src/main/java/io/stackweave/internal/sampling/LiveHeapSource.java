package io.stackweave.internal.sampling;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.sampling.Survivors.Kept;
import io.stackweave.internal.walker.Place;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Live bytes on the Java heap. Only a collection tells garbage from a leak, and the objects that
 * came after the last one would drown a small leak. So each of those counts by how many of the
 * older objects from its stack have survived.
 */
final class LiveHeapSource extends LiveSource {
  private static final int MAX_STACKS = 1 << 14;

  /** The bytes from one stack that have met a collection. */
  private static final class Fates {
    long freed;
    long survived;
  }

  private final Map<Long, Fates> fatesByStack = new HashMap<>();
  private final WeakReference<Object> canary = new WeakReference<>(new Object());
  private boolean anyFreed;

  /** The newest sample that was collected: every older one has met a collection too. */
  private long newestFreed;

  LiveHeapSource(CaptureOptions options, Sampler sampler, Unwinder unwinder) {
    super(options, sampler, unwinder, new HeapAllocator(sampler.probe()));
  }

  @Override
  boolean wantsFreed() {
    return true;
  }

  @Override
  public void onFreed(Kept freed) {
    long time = freed.record.time();
    newestFreed = anyFreed && newestFreed - time > 0 ? newestFreed : time;
    anyFreed = true;
    long stack = sourceHash(freed.stack);
    Fates fates = fatesByStack.get(stack);
    if (fates == null && fatesByStack.size() < MAX_STACKS) {
      fates = new Fates();
      fatesByStack.put(stack, fates);
    }
    if (fates != null) {
      fates.freed += freed.weight;
    }
  }

  @Override
  void beforeCounting() {
    if (options.gc()) {
      probe.heapCollect();
    }
  }

  @Override
  void review(List<Kept> left, Collector into) {
    if (options.gc()) {
      return;
    }
    if (!anyFreed && !canary.refersTo(null)) {
      into.note(
          "No garbage collection ran during the capture, so garbage counts as live. Capture for"
              + " longer, or end with a collection by the option gc=true (--gc), which pauses the"
              + " application.");
    } else if (left.stream().anyMatch(this::isYoung)) {
      discountYoung(left);
      into.note(
          "Objects that are newer than the last garbage collection count by the share of older ones"
              + " from the same stack that survived, or in full if there are no older ones. The"
              + " option gc=true (--gc) ends with a collection instead, which pauses the"
              + " application.");
    }
  }

  /** Whether an object is not known to have met a collection. */
  private boolean isYoung(Kept kept) {
    return !anyFreed || kept.record.time() - newestFreed > 0;
  }

  private void discountYoung(List<Kept> left) {
    Fates[] fates = new Fates[left.size()];
    for (int i = 0; i < fates.length; i++) {
      Kept kept = left.get(i);
      fates[i] = fatesByStack.get(sourceHash(kept.stack));
      if (fates[i] != null && !isYoung(kept)) {
        fates[i].survived += kept.weight;
        fates[i] = null;
      }
    }
    for (int i = 0; i < fates.length; i++) {
      if (fates[i] != null) {
        double survival = (double) fates[i].survived / (fates[i].survived + fates[i].freed);
        left.get(i).weight = Math.round(left.get(i).weight * survival);
      }
    }
  }

  /** The same for one path through the source, however its methods were compiled. */
  private static long sourceHash(Place[] stack) {
    long hash = 0;
    for (Place place : stack) {
      if (place.frames().isEmpty()) {
        hash = hash * 1_000_003 + place.hashCode();
      }
      for (Frame frame : place.frames()) {
        hash = (hash * 1_000_003 + frame.name().hashCode()) * 31 + frame.source().line();
      }
    }
    return hash;
  }
}
