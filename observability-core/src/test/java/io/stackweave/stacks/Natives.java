package io.stackweave.stacks;

import io.stackweave.testing.NativeLibraries;
import java.nio.file.Path;

/** The native methods of chain.c. */
final class Natives {
  static final int BIG_ARRAY = 0, SIGNAL_HANDLER = 1, UNTABLED = 2, HOPELESS = 3;

  private Natives() {}

  static Path build() {
    return NativeLibraries.build("stacks/chain.c", "libchain.so");
  }

  static native void callBack(Runnable body);

  static native void stay(boolean busy);

  static native void callPointer(long function);

  static native void stayOddly(int way);

  static native void release(boolean released);

  static native long runPlugin(String path, long rounds);

  static native int redefine(Class<?> type, byte[] code);
}
