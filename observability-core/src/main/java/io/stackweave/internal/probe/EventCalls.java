package io.stackweave.internal.probe;

/**
 * The probe's functions for the memory and lock events, named as in {@link ProbeCalls}. They are
 * bound at first use, so that a CPU profile or a thread dump does not pay for them.
 */
public final class EventCalls {
  /** Results of a start; the fourth is that another channel already keeps this kind of sample. */
  public static final int STARTED = 0, UNSUPPORTED = 1, TAKEN = 2;

  /** The length of {@link #futexSleep}'s array: CPU time, call, six arguments, sp and pc. */
  public static final int SLEEP_WORDS = 10;

  static {
    NativeFiles.bindToLoadedProbe(EventCalls.class);
  }

  private EventCalls() {}

  /**
   * Feeds an open channel with allocations on the Java heap, until it is closed. If it keeps them,
   * each record has a key, by which to ask about its object.
   */
  public static native int heapStart(int channel, int keeps);

  /** Takes no more samples, and still answers about the kept ones. */
  public static native void heapMute(int channel);

  /** Collects garbage, even if {@link System#gc} is turned off. */
  public static native void heapCollect();

  public static native int heapIsAlive(long key);

  /** Stops following an object. The key may then be given to another. */
  public static native void heapDrop(long key);

  /** Returns 1 if a full ring has made a channel take fewer allocations since the last call. */
  public static native int takeThinned(int channel);

  /** As {@link #heapStart}, for native memory. Mappings in the Java heap's range are left out. */
  public static native int nativeStart(int channel, int keeps, long heapStart, long heapBytes);

  public static native void nativeMute(int channel);

  /** Patches the libraries that have been loaded since the last call. */
  public static native void nativeFollow();

  /** How much of a block or a mapping has not been given back, from 0 to 1. */
  public static native double nativeShareLeft(long key);

  public static native void nativeDrop(long key);

  /**
   * Names the libraries whose allocations may be missed, one on each line. Returns the text's
   * length.
   */
  public static native int nativeUnseen(byte[] into, int capacity);

  /**
   * Returns 1 if a thread sleeps in a futex call. {@code sleep} holds the last answer for that
   * thread, and is brought up to date.
   */
  public static native int futexSleep(int slot, int serial, long[] sleep);
}
