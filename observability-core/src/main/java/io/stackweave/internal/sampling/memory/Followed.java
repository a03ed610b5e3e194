package io.stackweave.internal.sampling.memory;

/** The allocations that the probe follows until they are freed, by their keys. */
public interface Followed {
  /** The share of an allocation of which nothing has been freed. */
  long WHOLE = 1 << 20;

  /** The share of an object that is still there, and that no collection has looked at. */
  long NOT_KNOWN = -1;

  /** The key of a sample that the probe does not follow. */
  long NO_KEY = -1;

  /** Replaces each key by how much of its allocation is left. */
  void sharesLeft(long[] keys);

  /** Stops following them. Their keys mean nothing afterwards. */
  void drop(long[] keys);
}
