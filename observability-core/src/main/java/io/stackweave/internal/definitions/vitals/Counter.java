package io.stackweave.internal.definitions.vitals;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A figure of a JVM or its container that is read again and again. */
public enum Counter {
  /** With the garbage, and with what threads have reserved to allocate from. */
  HEAP_USED(Scale.BYTES, false),
  HEAP_COMMITTED(Scale.BYTES, false),
  HEAP_MAX(Scale.BYTES, false),
  /** Absent before the first. In a dump, it has the huge arrays that were made since. */
  HEAP_AFTER_GC(Scale.BYTES, false),
  OLD_AFTER_GC(Scale.BYTES, false),
  OLD_MAX(Scale.BYTES, false),
  YOUNG_COLLECTIONS(Scale.COUNT, true),
  FULL_COLLECTIONS(Scale.COUNT, true),
  /** The time for which the collector stopped the application. */
  GC_PAUSE_TIME(Scale.NANOS, true),
  /** The cycles of ZGC and Shenandoah, which run beside the application. */
  CONCURRENT_CYCLES(Scale.COUNT, true),
  /** How long those cycles ran, by the clock. ZGC's is sampled, from the first profile on. */
  CONCURRENT_TIME(Scale.NANOS, true),
  /** The CPU time of those two collectors' threads. */
  CONCURRENT_CPU(Scale.NANOS, true),
  METASPACE_USED(Scale.BYTES, false),
  /** Absent if there is no limit. */
  METASPACE_LIMIT(Scale.BYTES, false),
  CLASSES_LOADED(Scale.COUNT, true),
  CLASSES_UNLOADED(Scale.COUNT, true),
  CODE_CACHE_USED(Scale.BYTES, false),
  CODE_CACHE_SIZE(Scale.BYTES, false),
  /** How often the code cache had no room for a method. */
  CODE_CACHE_FULL(Scale.COUNT, true),
  /** 1 while the compilers are switched off for lack of room, and otherwise 0. */
  COMPILER_STOPPED(Scale.COUNT, false),
  COMPILATIONS(Scale.COUNT, true),
  /** How often compiled code met a case that it was not compiled for, and gave up. */
  DEOPTIMIZATIONS(Scale.COUNT, true),
  THREADS_LIVE(Scale.COUNT, false),
  THREADS_STARTED(Scale.COUNT, true),
  DESCRIPTORS(Scale.COUNT, false),
  DESCRIPTOR_LIMIT(Scale.COUNT, false),
  RESIDENT(Scale.BYTES, false),
  /** The cgroup's charge, without the files that the kernel would drop first. */
  CONTAINER_MEMORY(Scale.BYTES, false),
  /** Absent if there is no limit. */
  CONTAINER_LIMIT(Scale.BYTES, false),
  CPU_USER(Scale.NANOS, true),
  CPU_SYSTEM(Scale.NANOS, true),
  /** The lower of the quota and the cores that it may run on. */
  CORES_ALLOWED(Scale.MILLICORES, false),
  /** As {@code cpu.stat} has it, which sums over the cores. Absent without a quota. */
  THROTTLED_TIME(Scale.NANOS, true),
  THROTTLED_PERIODS(Scale.COUNT, true),
  QUOTA_PERIODS(Scale.COUNT, true),
  /** How long threads that could run waited for a core, summed over the threads. */
  RUN_QUEUE_TIME(Scale.NANOS, true),
  /** Those of the collector too, as in the next two. */
  SAFEPOINTS(Scale.COUNT, true),
  /** With the time to reach them. */
  SAFEPOINT_TIME(Scale.NANOS, true),
  SAFEPOINT_REACH_TIME(Scale.NANOS, true),
  UPTIME(Scale.NANOS, true),
  /** The traces that threads have entered during captures. Absent without span links. */
  REQUESTS(Scale.COUNT, true);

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
  private final boolean cumulative;

  Counter(Scale scale, boolean cumulative) {
    this.scale = scale;
    this.cumulative = cumulative;
  }

  /** Null for a name that only a later release knows. */
  public static @Nullable Counter named(String name) {
    for (Counter counter : values()) {
      if (counter.toString().equals(name)) {
        return counter;
      }
    }
    return null;
  }

  public Scale scale() {
    return scale;
  }

  /** Whether it is a total since the process or its container started, and not a level. */
  public boolean isCumulative() {
    return cumulative;
  }

  /** Its name in files, as in {@code heap-after-gc}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
