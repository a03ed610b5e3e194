package io.stackweave.internal.sampling;

import io.stackweave.internal.target.SampleRecord;

/** Takes the records of one channel. A record is valid only during the call. */
public interface Receiver {
  void accept(KnownThread thread, SampleRecord record);

  /** A record that is of no thread. */
  default void mark(SampleRecord record) {}

  /** A thread has started, or may have a new name. */
  default void onNamed(KnownThread thread) {}

  /** Something has happened that readers of the result should know. */
  default void note(String note) {}
}
