package io.stackweave.internal.aggregate;

import io.stackweave.internal.definitions.Location;

/** A thread as a {@link Collector} knows it. Equal ones share a location in the recording. */
public interface SampledThread {
  /** A small number that no other live thread has. */
  int slot();

  /** Tells apart the kernel threads that have had one slot. */
  int serial();

  /** Asked at its first sample, while the thread is still there to tell. */
  String name();

  /** Asked when the capture ends. */
  Location toLocation();
}
