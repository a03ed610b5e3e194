package io.stackweave;

import java.util.Locale;

/** What a capture samples. */
public enum Event {
  /** One stack from each thread. */
  SNAPSHOT(Unit.THREADS),
  /** A stack for each interval of CPU time that a thread uses. */
  CPU(Unit.INTERVALS),
  /** A stack for each interval of real time, whether the thread runs or waits. */
  WALL(Unit.INTERVALS),
  /** Bytes allocated on the Java heap. */
  ALLOC(Unit.BYTES),
  /** Bytes allocated on the Java heap during the capture, and not collected by its end. */
  LIVE(Unit.BYTES),
  /** Time waited for a monitor, a {@code java.util.concurrent} lock or a pthread mutex. */
  LOCK(Unit.NANOSECONDS),
  /** Bytes taken by {@code malloc} and its kin, {@code operator new} and anonymous {@code mmap}. */
  NATIVE_ALLOC(Unit.BYTES),
  /** Of the bytes of {@link #NATIVE_ALLOC}, those not given back by the capture's end. */
  NATIVE_LIVE(Unit.BYTES),
  /** Threads started during the capture and alive at its end, by the stack that started them. */
  THREAD_LIVE(Unit.THREADS),
  /** Descriptors opened during the capture and open at its end, by the stack that opened them. */
  FD_LIVE(Unit.DESCRIPTORS),
  /** Pages that were touched for the first time, or had to be read in. */
  PAGE_FAULTS(Unit.EVENTS),
  /** Times that a thread left its processor, to wait or for another thread. */
  CONTEXT_SWITCHES(Unit.EVENTS),
  /** The processor's cycles. This and the next three need a machine with hardware counters. */
  CYCLES(Unit.EVENTS),
  INSTRUCTIONS(Unit.EVENTS),
  /** Reads and writes that missed the last level of cache. */
  CACHE_MISSES(Unit.EVENTS),
  BRANCH_MISSES(Unit.EVENTS),
  /**
   * Bytes of the Java heap that are reachable now, by the chain of fields that keeps them. It
   * samples nothing, so it has no duration and no interval.
   */
  RETAINED(Unit.BYTES);

  private final Unit unit;

  Event(Unit unit) {
    this.unit = unit;
  }

  /** What the counts of such a capture count. */
  public Unit unit() {
    return unit;
  }

  /** The name as options and outputs spell it, such as {@code cpu} or {@code native-alloc}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
