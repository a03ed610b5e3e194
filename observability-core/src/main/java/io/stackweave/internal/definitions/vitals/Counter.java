package io.stackweave.internal.definitions.vitals;

import java.util.Locale;

/**
 * A figure of a JVM or its container that is read again and again. Times and counts of events are
 * totals since the start.
 */
public enum Counter {
  /** With the garbage, and with what threads have reserved to allocate from. */
  HEAP_USED(Scale.BYTES),
  HEAP_COMMITTED(Scale.BYTES),
  HEAP_MAX(Scale.BYTES),
  /** Absent before the first. In a dump, it has the huge arrays that were made since. */
  HEAP_AFTER_GC(Scale.BYTES),
  OLD_AFTER_GC(Scale.BYTES),
  OLD_MAX(Scale.BYTES),
  YOUNG_COLLECTIONS(Scale.COUNT),
  FULL_COLLECTIONS(Scale.COUNT),
  /** The time for which the collector stopped the application. */
  GC_PAUSE_TIME(Scale.NANOS),
  /** The cycles of ZGC and Shenandoah, which run beside the application. */
  CONCURRENT_CYCLES(Scale.COUNT),
  /** How long those cycles ran, by the clock. ZGC's is sampled, from the first profile on. */
  CONCURRENT_TIME(Scale.NANOS),
  /** The CPU time of those two collectors' threads. */
  CONCURRENT_CPU(Scale.NANOS),
  METASPACE_USED(Scale.BYTES),
  /** Absent if there is no limit. */
  METASPACE_LIMIT(Scale.BYTES),
  CLASSES_LOADED(Scale.COUNT),
  CLASSES_UNLOADED(Scale.COUNT),
  CODE_CACHE_USED(Scale.BYTES),
  CODE_CACHE_SIZE(Scale.BYTES),
  /** How often the code cache had no room for a method. */
  CODE_CACHE_FULL(Scale.COUNT),
  /** 1 while the compilers are switched off for lack of room, and otherwise 0. */
  COMPILER_STOPPED(Scale.COUNT),
  COMPILATIONS(Scale.COUNT),
  /** How often compiled code met a case that it was not compiled for, and gave up. */
  DEOPTIMIZATIONS(Scale.COUNT),
  THREADS_LIVE(Scale.COUNT),
  THREADS_STARTED(Scale.COUNT),
  DESCRIPTORS(Scale.COUNT),
  DESCRIPTOR_LIMIT(Scale.COUNT),
  RESIDENT(Scale.BYTES),
  /** The cgroup's charge, without the files that the kernel would drop first. */
  CONTAINER_MEMORY(Scale.BYTES),
  /** Absent if there is no limit. */
  CONTAINER_LIMIT(Scale.BYTES),
  CPU_USER(Scale.NANOS),
  CPU_SYSTEM(Scale.NANOS),
  /** The lower of the quota and the cores that it may run on. */
  CORES_ALLOWED(Scale.MILLICORES),
  /** As {@code cpu.stat} has it, which sums over the cores. Absent without a quota. */
  THROTTLED_TIME(Scale.NANOS),
  THROTTLED_PERIODS(Scale.COUNT),
  QUOTA_PERIODS(Scale.COUNT),
  /** How long threads that could run waited for a core, summed over the threads. */
  RUN_QUEUE_TIME(Scale.NANOS),
  /** How long the cores that it may run on had nothing to do, summed over the cores. */
  CPU_IDLE(Scale.NANOS),
  /** Those of the collector too, as in the next two. */
  SAFEPOINTS(Scale.COUNT),
  /** With the time to reach them. */
  SAFEPOINT_TIME(Scale.NANOS),
  SAFEPOINT_REACH_TIME(Scale.NANOS),
  UPTIME(Scale.NANOS),
  /** The traces that threads have entered during captures. Absent without span links. */
  REQUESTS(Scale.COUNT);

  /** What a value counts. */
  public enum Scale {
    BYTES,
    COUNT,
    NANOS,
    MILLICORES;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final Scale scale;

  Counter(Scale scale) {
    this.scale = scale;
  }

  public Scale scale() {
    return scale;
  }

  /** Its name in files, as in {@code heap-after-gc}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
