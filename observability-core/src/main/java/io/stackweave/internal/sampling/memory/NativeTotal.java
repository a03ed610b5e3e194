package io.stackweave.internal.sampling.memory;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.sampling.memory.ChosenThreads.Faults;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The kernel's count of the process's anonymous memory, less the Java heap and compiled code.
 * Whichever allocator took it, and however that was called, growth there needs samples.
 */
final class NativeTotal implements Total {
  private static final Row PROCESS = new Row("(whole process)");
  private static final Row CHOSEN = new Row("(the chosen threads)");

  /** Stacks, the collector's tables and the probe's own grow by a few megabytes with no call. */
  private static final long USUAL_GROWTH = 8 << 20;

  private static final int HEAP_PER_TABLE_BYTE = 16;
  private static final long LIKELY_STACK_BYTES = 256 << 10;
  private static final double DEVIATIONS = 3;

  /** Each is negative if it is not known. */
  interface Readings {
    long anonymousBytes();

    /** Those of the Java heap and of compiled code. */
    long managedBytes();

    /** By how much the sampled blocks are below their peak. The allocator may still hold that. */
    long belowPeak();

    boolean hasUnseenAllocator();
  }

  /** The heap may grow or shrink while the other is read. */
  private record Reading(
      long anonymous, long leastManaged, long mostManaged, int threads, Faults faults) {
    boolean isKnown() {
      return anonymous >= 0 && leastManaged >= 0;
    }
  }

  private final Readings readings;
  private final @Nullable ChosenThreads chosen;
  private final long interval;
  private Predicate<SampledThread> counted = thread -> true;
  private Reading first = new Reading(-1, -1, -1, 0, Faults.NONE);
  private Reading last = first;

  /** With no chosen threads, all are sampled. */
  NativeTotal(Readings readings, @Nullable ChosenThreads chosen, long interval) {
    this.chosen = chosen;
    this.readings = readings;
    this.interval = interval;
  }

  @Override
  public void begin(List<? extends SampledThread> threads, Predicate<SampledThread> counted) {
    this.counted = counted;
    first = take(threads);
  }

  @Override
  public void read(List<? extends SampledThread> threads) {
    last = take(threads);
  }

  @Override
  public Optional<Shortfall> check(Collector ended) {
    Reading before = first;
    first = last;
    if (!before.isKnown() || !last.isKnown()) {
      return Optional.empty();
    }
    long managed = last.mostManaged() - before.leastManaged();
    long growth = last.anonymous() - before.anonymous() - managed;
    long shown = ended.count() + ended.lost();
    double slack =
        USUAL_GROWTH
            + Math.max(0, managed) / (double) HEAP_PER_TABLE_BYTE
            + DEVIATIONS * Math.sqrt((double) Math.max(0, growth) * interval);
    if (growth - shown <= slack) {
      return Optional.empty();
    }
    long theirs = chosen == null ? growth : last.faults().shareOf(growth, before.faults());
    boolean attributed = chosen != null && theirs - shown > slack;
    String facts =
        "Outside the Java heap the process grew by "
            + Wording.size(growth)
            + (attributed
                ? ", at least " + Wording.size(theirs) + " of it in the chosen threads"
                : "")
            + ", and the samples stand for "
            + Wording.size(shown)
            + ". ";
    if (chosen != null && !attributed) {
      ended.note(facts + "The rest may be that of other threads; a profile of all would tell.");
      return Optional.empty();
    }
    long missing = theirs - shown - readings.belowPeak();
    if (missing <= slack) {
      ended.note(
          facts + "The rest is most likely memory that the allocator has kept after a free.");
      return Optional.empty();
    }
    Cause cause = causeOf(missing, last.threads() - before.threads());
    ended.note(facts + cause.advice());
    return Optional.of(
        new Shortfall(Map.of(chosen == null ? PROCESS : CHOSEN, missing), cause.name()));
  }

  private record Cause(String name, String advice) {}

  private Cause causeOf(long missing, int newThreads) {
    if (newThreads * LIKELY_STACK_BYTES >= missing) {
      return new Cause(
          "likely thread stacks",
          "The rest is most likely the stacks of its " + newThreads + " new threads.");
    }
    if (readings.hasUnseenAllocator()) {
      return new Cause(
          "likely a library's own allocator",
          "The rest is most likely from a library that carries its own allocator.");
    }
    return new Cause(
        "likely malloc called by its address",
        "Most likely the rest is from code that calls malloc by its address, through JNA or the"
            + " foreign function API, as Netty does for direct buffers from JDK 24 on. It may also"
            + " be memory that was taken earlier and is only now in use.");
  }

  private Reading take(List<? extends SampledThread> threads) {
    long before = readings.managedBytes();
    long anonymous = readings.anonymousBytes();
    long after = readings.managedBytes();
    return new Reading(
        anonymous,
        Math.min(before, after),
        Math.max(before, after),
        threads.size(),
        chosen == null ? Faults.NONE : chosen.read(threads, counted));
  }
}
