package io.stackweave.internal.sampling;

/** Counters that tell how soon the code in a waiting sample may be gone. */
public interface CodeChanges {
  /** A number that changes when classes or libraries may have gone. */
  long unloadings();

  /** A number that changes with each marking or sweep, which may free compiled code. */
  long reclaimings();

  /** A number that changes when the walker meets a method that it did not know. */
  long newCodeCount();
}
