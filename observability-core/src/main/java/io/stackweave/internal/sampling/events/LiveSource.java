package io.stackweave.internal.sampling.events;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.sampling.Channel;
import io.stackweave.internal.sampling.EventSource;
import io.stackweave.internal.sampling.KnownThread;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.Unwinder;
import io.stackweave.internal.sampling.memory.Allocator;
import io.stackweave.internal.sampling.memory.Followed;
import io.stackweave.internal.sampling.memory.NativeAllocator;
import io.stackweave.internal.sampling.memory.Survivors;
import io.stackweave.internal.sampling.memory.Survivors.Kept;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.stack.Place;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Bytes that were allocated during the capture, and not freed by its end. */
class LiveSource extends AllocationSource {
  /** If the process ends under a command, the result is no older than this. */
  private static final long SWEEP_PERIOD = TimeUnit.SECONDS.toNanos(1);

  /** The bytes of the samples that were not followed, and of those that met no collection. */
  long notFollowed, notExamined;

  private @Nullable Survivors survivors;
  private boolean keptLast;
  private long sweptAt = System.nanoTime();

  LiveSource(CaptureOptions options, Sampler sampler, Unwinder unwinder, Allocator allocator) {
    super(options, sampler, unwinder, allocator);
  }

  static EventSource of(CaptureOptions options, Sampler sampler, Unwinder unwinder) {
    Allocator hooks =
        new NativeAllocator(sampler.probe(), sampler.process().files(), unwinder.vm(), options);
    return new LiveSource(options, sampler, unwinder, hooks);
  }

  void beforeMuting() {}

  /** The last chance to free something: no more samples come. */
  void beforeCounting() {}

  final Survivors survivors() {
    return Objects.requireNonNull(survivors);
  }

  @Override
  final boolean keeps() {
    return true;
  }

  @Override
  void open(Channel channel) {
    survivors = new Survivors(allocator, collector().limitBytes() / 2, System.nanoTime());
    super.open(channel);
  }

  @Override
  public long tick() {
    if (System.nanoTime() - sweptAt > SWEEP_PERIOD) {
      survivors().sweep();
      sweptAt = System.nanoTime();
    }
    survivors().flush();
    return super.tick();
  }

  @Override
  void acceptSample(KnownThread thread, SampleRecord record) {
    keptLast = false;
    super.acceptSample(thread, record);
    if (!keptLast) {
      survivors().drop(record.allocationKey());
    }
  }

  @Override
  final void collect(KnownThread thread, SampleRecord record, Collector into) {
    long key = record.allocationKey();
    if (key == Followed.NO_KEY) {
      notFollowed += thread.isOurs() ? 0 : record.weight();
      return;
    }
    long weight = survivors().admit(record.weight());
    Place[] stack = weight > 0 && !isFreed(key) ? stackOf(thread, record) : null;
    if (stack != null) {
      keptLast = true;
      survivors().add(new Kept(key, named(thread), stack, record.withoutStack(), weight));
    }
  }

  /** Most are by now, and asking costs less than a walk. */
  private boolean isFreed(long key) {
    long[] share = {key};
    allocator.sharesLeft(share);
    return share[0] == 0;
  }

  @Override
  final void beforeClosing() {
    beforeMuting();
    allocator.mute(channel().number());
    channel().flush();
    beforeCounting();
    notExamined += survivors().takeNotKnown();
    addSurvivors();
  }

  @Override
  public final void salvage() {
    long notKnown = survivors().notKnown() + notFollowed;
    addSurvivors();
    note("It shows what was live up to a second before the process ended.");
    if (notKnown > 0) {
      String amount = Wording.amount(options.event(), notKnown);
      note("Left out: " + amount + " that was not known to be live by then.");
      if (options.intervalBytes() > 0) {
        collector().describeCapture(Header.NOT_KNOWN_LIVE, Long.toString(notKnown));
      }
    }
  }

  private void addSurvivors() {
    for (Kept kept : survivors().left()) {
      if (kept.liveBytes() > 0) {
        kept.record.restate(kept.record.time(), kept.liveBytes());
        add(kept.thread, kept.stack, kept.record, collector());
      }
    }
    if (survivors().floor() > 0) {
      note(
          "To save memory, only one sample for about every "
              + Wording.amount(options.event(), survivors().floor())
              + " was followed. Totals are still right on average, and small ones are less exact.");
    }
  }
}
