package io.stackweave.examples.nativework;

import com.sun.jna.Callback;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;

/** The C functions that the example calls, through JNA. */
final class Libc {
  static {
    Native.register(Platform.C_LIBRARY_NAME);
  }

  /** What {@code qsort} calls back. */
  public interface Comparison extends Callback {
    int invoke(Pointer left, Pointer right);
  }

  private Libc() {}

  static native void qsort(Pointer array, long count, long size, Comparison comparison);

  static native int pthread_mutex_lock(Pointer mutex);

  static native int pthread_mutex_unlock(Pointer mutex);
}
