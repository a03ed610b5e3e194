package io.stackweave.internal.probe;

/** The part of {@link ProbeCalls} that samples and follows objects, native memory and handles. */
public final class AllocationCalls {
  /**
   * Results of starting a memory event; the fourth is that another channel already keeps this kind
   * of sample.
   */
  public static final int STARTED = 0, UNSUPPORTED = 1, TAKEN = 2;

  private final ProbeCalls probe;

  AllocationCalls(ProbeCalls probe) {
    this.probe = probe;
  }

  /**
   * Feeds an open channel with allocations on the Java heap, until it is closed. If it keeps them,
   * each record has a key, by which to ask about its object. A record with no stack tells all that
   * a thread has allocated, at its end.
   */
  public int heapStart(int channel, int keeps, long[] layout) {
    return (int) probe.callWithWords("heap_start", layout, channel, keeps);
  }

  /** Takes no more samples, and still answers about the kept ones. */
  public void heapMute(int channel) {
    probe.call("heap_mute", channel);
  }

  /** Replaces each slot, above its serial, by all that its thread has allocated; or by -1. */
  public void heapAllocated(long[] threads) {
    probe.callWithWords("heap_allocated", threads);
  }

  /**
   * Finds out which objects a collection has looked at, and renews the layout's allowance. Returns
   * a count of the pauses so far.
   */
  public long heapWatch(long weightAllowance) {
    return probe.call("heap_watch", weightAllowance);
  }

  /**
   * Asks for a full collection, also if {@link System#gc} is turned off. Returns whether it ran.
   */
  public boolean heapCollect() {
    return probe.call("heap_collect") != 0;
  }

  /** The bytes of the Java heap that are in use, garbage included; or -1. */
  public long heapUsed() {
    return probe.call("heap_used");
  }

  /** As {@link #nativeSharesLeft}. It is -1 for an object that no collection has looked at. */
  public void heapSharesLeft(long[] keys) {
    probe.callWithWords("heap_shares_left", keys);
  }

  /** Stops following objects. Their keys may then be given to others. */
  public void heapDrop(long[] keys) {
    probe.callWithWords("heap_drop", keys);
  }

  /** Returns 1 if a full ring has made a channel take fewer allocations since the last call. */
  public int takeThinned(int channel) {
    return (int) probe.call("take_thinned", channel);
  }

  /** As {@link #heapStart}, for native memory. Mappings in the Java heap's range are left out. */
  public int nativeStart(int channel, int keeps, long heapStart, long heapBytes) {
    return (int) probe.call("native_start", channel, keeps, heapStart, heapBytes);
  }

  public void nativeMute(int channel) {
    probe.call("native_mute", channel);
  }

  /** Patches the libraries that have been loaded since the last call. */
  public void nativeFollow() {
    probe.call("native_follow");
  }

  /** Replaces each key by how much of its block or mapping is left, from 0 to 2 to the 20th. */
  public void nativeSharesLeft(long[] keys) {
    probe.callWithWords("native_shares_left", keys);
  }

  public void nativeDrop(long[] keys) {
    probe.callWithWords("native_drop", keys);
  }

  /** As {@link #nativeStart}, for a kind of handle: threads or descriptors. Each is followed. */
  public int handlesStart(int channel, int kind) {
    return (int) probe.call("handles_start", channel, kind);
  }

  public void handlesMute(int channel, int kind) {
    probe.call("handles_mute", channel, kind);
  }

  /** As {@link #nativeSharesLeft}. */
  public void handlesSharesLeft(int kind, long[] keys) {
    probe.callWithWords("handles_shares_left", keys, kind);
  }

  /** By how much the weight of the followed blocks is below its peak. */
  public long nativeBelowPeak() {
    return probe.call("native_below_peak");
  }

  /** The process's resident memory that no file is behind, less the channel's ring; or -1. */
  public long anonymousBytes(int channel) {
    return probe.call("anonymous_bytes", channel);
  }

  /** How much of a range is resident; -1 if not all of it is mapped. */
  public long residentBytes(long start, long bytes) {
    return probe.call("resident_bytes", start, bytes);
  }

  /**
   * Names the libraries whose allocations may be missed, one on each line. Returns the text's
   * length.
   */
  public int nativeUnseen(byte[] into) {
    return (int) probe.call("native_unseen", into);
  }
}
