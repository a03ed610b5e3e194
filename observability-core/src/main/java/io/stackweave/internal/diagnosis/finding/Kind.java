package io.stackweave.internal.diagnosis.finding;

import java.util.Locale;

/** The troubles that have a name. One that is listed earlier tends to cause those after it. */
public enum Kind {
  CRASH,
  DEADLOCK,
  STOPPED,
  CLASS_LEAK,
  HEAP_LEAK,
  HEAP_FULL,
  NATIVE_LEAK,
  ALLOCATOR_RETENTION,
  CODE_CACHE_FULL,
  SAFEPOINT_STALL,
  GC_PRESSURE,
  PINNED_THREADS,
  DEOPTIMIZATION_STORM,
  EXCEPTION_STORM,
  POOL_EXHAUSTED,
  LOCK_CONTENTION,
  QUEUE_BACKLOG,
  STUCK_THREADS,
  SLOW_DOWNSTREAM,
  BLOCKED_EVENT_LOOP,
  DESCRIPTOR_LEAK,
  THREAD_LEAK,
  MEMORY_LIMIT,
  CPU_STARVED,
  HOT_CODE;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
