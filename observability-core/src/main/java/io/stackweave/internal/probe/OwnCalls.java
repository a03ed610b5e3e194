package io.stackweave.internal.probe;

import com.sun.jna.JNIEnv;

/**
 * What the native library does for the process that this code runs in, whichever JVM is sampled.
 * They are bound by JNA's direct mapping: {@code currentTid} is {@code sw_current_tid}. Call them
 * only after {@link Probe#load}.
 */
public final class OwnCalls {
  private OwnCalls() {}

  /** Chooses a way to read memory without faulting; returns 0 if there is none. */
  static native int memoryInit();

  /** Returns how many bytes it could read. */
  static native int read(long into, long address, int length);

  /** Of another process. Returns how many bytes it could read, or minus errno. */
  static native int processRead(int pid, long into, long address, int length);

  /** Lets the probe learn from the calling thread where HotSpot keeps its threads. */
  static native void joinJvm(JNIEnv env);

  /**
   * See {@link Link#call}. The name ends with a NUL: JNA would call back into Java for a string.
   */
  static native long call(byte[] name, long[] arguments, byte[] buffer, int bytes);

  /** Waits, on a thread of its own, for one command to connect. Returns 0, or an errno. */
  static native int serve(String socketPath);

  static native long lookupFunction();

  /** The fields of a structure in layouts.h; empty unless it has so many words. */
  static native String layoutFields(String name, int words);

  static native int demangle(byte[] name, byte[] into, int capacity);

  static native int unwindStep(long step);

  static native long unwindPc(long step);

  /** Returns 1 if the machine has many times as many runnable threads as cores. */
  public static native int crowded();

  /** Gives the calling thread the highest priority, if the process may, or the usual one again. */
  static native void hurry(int hurry);

  public static native int currentTid();

  /** In nanoseconds; -1 if the thread is gone. */
  public static native long threadCpuTime(int tid);
}
