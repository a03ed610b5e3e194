package io.stackweave.internal.sampling;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.sampling.Survivors.Kept;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.Place;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Bytes that were allocated during the capture, and not freed by its end. */
class LiveSource extends AllocationSource implements Survivors.Watcher {
  private @Nullable Survivors survivors;
  private boolean keptLast;

  LiveSource(CaptureOptions options, Sampler sampler, Unwinder unwinder, Allocator allocator) {
    super(options, sampler, unwinder, allocator);
  }

  /** Whether a sample is of use even if it has been freed by the time that it is read. */
  boolean wantsFreed() {
    return false;
  }

  /** The last chance to free something: no more samples come. */
  void beforeCounting() {}

  /** Has the last word on the weights of those that are left. */
  void review(List<Kept> left, Collector into) {}

  @Override
  final boolean keeps() {
    return true;
  }

  @Override
  void open(Channel channel) {
    survivors = new Survivors(this, collector().limitBytes() / 2, System.nanoTime());
    super.open(channel);
  }

  @Override
  public final void accept(KnownThread thread, SampleRecord record) {
    keptLast = false;
    super.accept(thread, record);
    if (!keptLast) {
      drop(record.allocationKey());
    }
  }

  @Override
  final void collect(KnownThread thread, SampleRecord record, Collector into) {
    Survivors table = Objects.requireNonNull(survivors);
    long key = record.allocationKey();
    long weight = table.admit(record.weight());
    Place[] stack =
        weight > 0 && (wantsFreed() || shareLeft(key) > 0) ? stackOf(thread, record) : null;
    if (stack != null) {
      keptLast = true;
      table.add(new Kept(key, thread, stack, record.withoutStack(), weight));
    }
  }

  @Override
  public final void stop() {
    allocator.mute(channel());
    channel().flush();
    beforeCounting();
    Survivors table = Objects.requireNonNull(survivors);
    List<Kept> left = table.sweep();
    for (Kept kept : left) {
      kept.weight = Math.round(kept.weight * shareLeft(kept.key));
    }
    review(left, collector());
    for (Kept kept : left) {
      if (kept.weight > 0) {
        kept.record.restate(kept.record.time(), kept.weight);
        add(kept.thread, kept.stack, kept.record, collector());
      }
    }
    if (table.floor() > 0) {
      note(
          "The table of samples filled up, so it kept one for about every "
              + Math.max(1, table.floor() >> 10)
              + " KB. Totals are still right on average, and small ones are less exact.");
    }
    super.stop();
  }

  @Override
  public final double shareLeft(long key) {
    return allocator.shareLeft(key);
  }

  @Override
  public final void drop(long key) {
    allocator.drop(key);
  }

  @Override
  public void onFreed(Kept freed) {}
}
