package io.stackweave.internal.output.protobuf;

import io.stackweave.Event;
import io.stackweave.internal.definitions.InterruptGenerator;

/**
 * An event under the names that pprof and Pyroscope know.
 *
 * @param memory {@code heap} or {@code native}, which share their types; empty for other events
 */
public record ProfileType(
    String sampleType, String sampleUnit, String periodType, String periodUnit, String memory) {
  public static ProfileType of(Event event) {
    return switch (event) {
      case SNAPSHOT -> new ProfileType("threads", "count", "snapshot", "count", "");
      case CPU -> new ProfileType("samples", "count", "cpu", "nanoseconds", "");
      case WALL -> new ProfileType("wall", "nanoseconds", "wall", "nanoseconds", "");
      case LOCK -> new ProfileType("delay", "nanoseconds", "contentions", "count", "");
      case PAGE_FAULTS, CONTEXT_SWITCHES, CYCLES, INSTRUCTIONS, CACHE_MISSES, BRANCH_MISSES -> {
        String name = event.toString().replace('-', '_');
        yield new ProfileType(name, "count", name, "count", "");
      }
      case ALLOC -> space("alloc_space", "heap");
      case LIVE -> space("inuse_space", "heap");
      case RETAINED -> space("retained_space", "heap");
      case NATIVE_ALLOC -> space("alloc_space", "native");
      case NATIVE_LIVE -> space("inuse_space", "native");
      case THREAD_LIVE -> new ProfileType("inuse_threads", "count", "threads", "count", "");
      case FD_LIVE -> new ProfileType("inuse_descriptors", "count", "descriptors", "count", "");
    };
  }

  /** The period, in {@link #periodUnit}. */
  public long period(InterruptGenerator generator) {
    return Math.max(
        1, periodUnit.equals("count") ? generator.intervalEvents() : generator.interval());
  }

  private static ProfileType space(String sampleType, String memory) {
    return new ProfileType(sampleType, "bytes", "space", "bytes", memory);
  }
}
