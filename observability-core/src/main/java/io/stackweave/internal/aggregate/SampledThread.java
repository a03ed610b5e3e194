package io.stackweave.internal.aggregate;

import io.stackweave.internal.definitions.Location;

/** A thread as a {@link Collector} knows it. Equal ones share a location in the recording. */
public interface SampledThread {
  /** The slot of a thread that the kernel does not know. */
  int NO_SLOT = -1;

  /** A small number that no other live thread has. */
  default int slot() {
    return NO_SLOT;
  }

  /** Tells apart the kernel threads that have had one slot. */
  default int serial() {
    return 0;
  }

  /** Whether it is an executor's queue, whose time is counted apart from that of threads. */
  default boolean isQueue() {
    return false;
  }

  /** Asked at its first sample, while the thread is still there to tell. */
  String name();

  /** Asked when the capture ends. */
  Location toLocation();
}
