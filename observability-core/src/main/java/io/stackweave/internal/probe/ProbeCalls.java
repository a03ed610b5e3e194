package io.stackweave.internal.probe;

import com.sun.jna.JNIEnv;
import org.jspecify.annotations.Nullable;

/**
 * The probe's functions, bound by JNA's direct mapping: {@code ringNext} is {@code sw_ring_next}.
 * Call them only after {@link Probe#load}. From {@link #activate} to {@link #deactivate}, one
 * thread makes the calls that change or read what is being sampled.
 */
public final class ProbeCalls {
  /** Refusals of {@link #activate}; the third is that no signal is free. */
  public static final int TOO_MANY_CLIENTS = -1, NO_MEMORY = -2;

  /** How many channels a client has. Its ring is named by any of them. */
  public static final int CLIENT_CHANNELS = 16;

  /** Kinds of channel. */
  public static final int SNAPSHOT = 1, CPU = 2, WALL = 3, HOOKED = 4;

  /** Results of {@link #sampleThread}. */
  public static final int COPIED = 0, SIGNALLED = 1, GONE = 2, RING_FULL = 3;

  /** The most threads that are sampled. */
  public static final int MAX_THREADS = 1 << 16;

  private ProbeCalls() {}

  /** Chooses a way to read memory without faulting; returns 0 if there is none. */
  static native int memoryInit();

  /** Returns how many bytes it could read. */
  static native int read(long into, long address, int length);

  static native int connect(JNIEnv env, long[] layout);

  /** Tells the handler how to read a virtual thread in the heap; see heap.h and mounted.c. */
  public static native void connectHeap(long[] heapLayout, long[] offsets);

  static native long lookupFunction();

  /** The fields of a structure in layouts.h; empty unless it has so many words. */
  static native String layoutFields(String name, int words);

  static native long spanTable();

  static native long loadCounter();

  static native long ownLink();

  static native int demangle(byte[] name, byte[] into, int capacity);

  static native int unwindStep(long step);

  static native long unwindPc(long step);

  static native long ringAddress(int channel);

  /**
   * Frees the record that was read last, given its size, and returns the next one's offset, or -1.
   */
  static native int ringNext(int channel, int releaseBytes);

  /**
   * Installs the handler, maps a ring, and starts to follow threads. Returns the client's first
   * channel.
   */
  public static native int activate(long ringBytes, long stackBytes);

  /** Closes the client's channels, and unmaps its ring. */
  public static native void deactivate(int firstChannel);

  /** Returns 0 if the thread that the channel needs cannot be started. */
  public static native int channelOpen(int channel, int kind, long intervalNanos);

  /**
   * Puts the weight of sleeping threads in the ring. Returns the ring's position from which on no
   * record refers to an earlier one.
   */
  public static native long channelFlush(int channel);

  public static native void channelClose(int channel);

  /** Returns the weight that has found no stack since the last call. */
  public static native long channelTakeLost(int channel);

  public static native long channelFailedTimers(int channel);

  /**
   * Finds threads that have started or ended; unless forced, only if their number has changed.
   * Returns 1 if any has started since the last call.
   */
  public static native int threadsScan(int force);

  /**
   * Fills in slot, serial, tid and Java id for up to {@code capacity} threads, and returns how many
   * there are.
   */
  public static native int threadsList(long[] into, int capacity);

  /** Includes a thread in a channel, as all are at first, or leaves it out. */
  public static native void threadSelect(int slot, int serial, int channel, int selected);

  /**
   * Copies a sleeping thread's stack, or asks a running one for it. After a copy, {@code sleep} has
   * the thread's CPU time, its system call or -1, six arguments, sp and pc.
   */
  public static native int sampleThread(int slot, int serial, int channel, long @Nullable [] sleep);

  /** Signals a sleeping thread, if its CPU time is still this. Returns 1 if an answer may come. */
  public static native int signalSleeper(int slot, int serial, int channel, long cpuTime);

  /** Returns 1 if a signal is on its way to the thread, which does not block it. */
  public static native int answerIsComing(int slot, int serial);

  /**
   * Copies the Java frames of a thread that is asked for its stack, and is in a long system call.
   */
  public static native void sampleInKernel(int slot, int serial, int channel);

  /** Keeps our signal away from the application's new handlers on alternate stacks. */
  public static native void guardHandlers();

  /** When an {@code enum condition} was last met, on the clock of {@link System#nanoTime}; or 0. */
  public static native long conditionMetAt(int condition);

  /** Returns 1 if the machine has many times as many runnable threads as cores. */
  public static native int crowded();

  /** Gives the calling thread the highest priority, if the process may, or the usual one again. */
  static native void hurry(int hurry);

  public static native int currentTid();

  /** In nanoseconds; -1 if the thread is gone. */
  public static native long threadCpuTime(int tid);

  public static native long processCpuTime();

  public static native int signal();

  public static native int handlerIntact();

  /** Takes another signal; returns 0 if none is free. */
  public static native int moveSignal();

  public static native long handlerCalls();

  public static native long handlerTime();

  public static native long ringUsed(int channel);

  static native long ringCapacity(int channel);

  static native long ringWritten(int channel);

  static native long ringRead(int channel);

  /**
   * Starts the stall watchdog, unless another client has it. The path, for a JVM that never
   * resumes, ends with a NUL.
   */
  public static native int watchdogStart(int channel, long thresholdNanos, byte[] reportPath);

  /** Tells the watchdog that Java runs. */
  public static native void heartbeat();
}
