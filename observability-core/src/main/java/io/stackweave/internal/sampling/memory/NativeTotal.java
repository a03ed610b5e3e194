package io.stackweave.internal.sampling.memory;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.output.text.Wording;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The kernel's count of the process's anonymous memory, less the Java heap and compiled code.
 * Whichever allocator took it, and however that was called, growth there needs samples.
 */
final class NativeTotal implements Total {
  private static final Row PROCESS = new Row("(whole process)");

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
  private record Reading(long anonymous, long leastManaged, long mostManaged, int threads) {
    boolean isKnown() {
      return anonymous >= 0 && leastManaged >= 0;
    }
  }

  private final Readings readings;
  private final long interval;
  private Reading first = new Reading(-1, -1, -1, 0);
  private Reading last = first;

  NativeTotal(Readings readings, long interval) {
    this.readings = readings;
    this.interval = interval;
  }

  @Override
  public void begin(List<? extends SampledThread> threads, Predicate<SampledThread> counted) {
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
    String facts =
        "Outside the Java heap the process grew by "
            + Wording.size(growth)
            + ", and the samples stand for "
            + Wording.size(shown)
            + ". ";
    long missing = growth - shown - readings.belowPeak();
    if (missing <= slack) {
      ended.note(
          facts + "The rest is most likely memory that the allocator has kept after a free.");
      return Optional.empty();
    }
    Cause cause = causeOf(missing, last.threads() - before.threads());
    ended.note(facts + cause.advice());
    return Optional.of(new Shortfall(Map.of(PROCESS, missing), cause.name()));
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
    return new Reading(anonymous, Math.min(before, after), Math.max(before, after), threads.size());
  }
}
