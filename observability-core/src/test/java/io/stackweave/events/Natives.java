package io.stackweave.events;

import io.stackweave.testing.NativeLibraries;
import java.nio.file.Path;

/** The native methods of memory.cpp and mutex.c. */
final class Natives {
  private Natives() {}

  /** Bound lazily, as most libraries are. */
  static Path memory() {
    return NativeLibraries.build("events/memory.cpp", "libmemory.so");
  }

  static Path mutex() {
    return NativeLibraries.build("events/mutex.c", "libmutex.so");
  }

  static Path plugin(String name, String... flags) {
    return NativeLibraries.build("events/plugin.c", name, flags);
  }

  /** Leaks {@code count} blocks in each way that there is. */
  static native void leakEveryWay(int count, int size);

  /** Allocates as many in each way, and gives them all back. */
  static native void freeEveryWay(int count, int size);

  /** Maps four parts, and unmaps the second. */
  static native void mapAndTrim(int count, int size);

  static native long allocate(int size);

  static native void free(long block);

  /** The address that a lookup in the process gives for a function. */
  static native long lookUp(String name);

  /** Calls malloc by its address, and writes to all of the block. */
  static native long allocateThrough(long malloc, int size);

  static native void freeThrough(long free, long block);

  /** Allocates and frees in a child process, and returns its exit status. */
  static native int fork(int count);

  /** Returns how many promises of the allocating calls were broken. */
  static native int brokenPromises();

  /** Where this library's import of pvalloc leads. */
  static native long pvallocAddress();

  /** Loads a plugin, and has it leak and churn. */
  static native void runPlugin(
      String path, boolean deepBinding, boolean closes, int count, int size);

  static native void newArrays(int count, int size);

  static native void lock();

  static native void unlock();

  static native void slowCall(int millis);
}
