package io.stackweave.safety;

import io.stackweave.testing.NativeLibraries;
import java.nio.file.Path;

/** The functions of natives.c and late.cpp. */
final class Natives {
  static final int OPEN_FILES = 7;
  static final int PENDING_SIGNALS = 11;

  private static final String SOURCES = "io/stackweave/safety/";

  private Natives() {}

  /** In the tests' JVM. Returns the folder, which a child gets as the property {@code fixtures}. */
  static Path buildAll() {
    NativeLibraries.build(SOURCES + "small.c", "libsafety-small.so");
    NativeLibraries.build(SOURCES + "small.c", "libsafety-stuck.so", "-DSTUCK");
    NativeLibraries.build(SOURCES + "late.cpp", "libsafety-late.so");
    return NativeLibraries.build(SOURCES + "natives.c", "libsafety-natives.so", "-Wl,-z,now")
        .getParent();
  }

  static String path(String name) {
    return System.getProperty("fixtures") + "/libsafety-" + name + ".so";
  }

  /** In a child. */
  static void load() {
    System.load(path("natives"));
    exit(false);
  }

  static void exitAtOnce() {
    System.out.flush();
    exit(true);
  }

  /** The first call links it, while the loader's lock is still to be had. */
  private static native void exit(boolean really);

  static native void takeSignal(int number);

  static native int foreignSignals();

  static native void raise(int number);

  static native long handlerOf(int number);

  static native void blockSignals(boolean block);

  static native boolean isPending(int number);

  /** Sets a soft limit, and returns what it was. */
  static native long setLimit(int resource, long value);

  static native void startNapper();

  static native int pagesTouchedAboveNapper();

  static native int poll();

  static native int epollWait();

  static native int sleep();

  static native boolean errnoHolds();

  static native boolean open(String path);

  static native boolean denyProcessVmReadv();

  static native void setDumpable(boolean dumpable);

  static native void startOddStacks();

  static native void startLockers(String library);

  static native void stopThreads();

  /** One native thread works for 50 ms as "first-visit", and again as "second-visit". */
  static native void attachTwice();

  /** A handler that spins, on an alternate stack with room for one signal's frame and 2 KB. */
  static native void installCrampedHandler();

  static native void enterCrampedHandler();

  static native boolean isInCrampedHandler();

  static native void leaveCrampedHandler();

  static native boolean crampedHandlerBlocks(int number);

  /** Spends tens of milliseconds in one system call. */
  static native void populate();

  static native boolean throwAndFault();
}
