package io.stackweave.internal.probe.jna;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Opens native libraries and reaches into native memory. A failure to load is a {@link
 * LinkageError}, or an {@link IllegalCallerException} if the JVM denies native access.
 */
public interface NativeLinker {
  static NativeLinker get() {
    return JnaModule.LINKER;
  }

  /** Loads JNA's own library, unless that has been done. */
  void start();

  boolean isLoaded(String library);

  Library open(String library, boolean onlyIfLoaded);

  /** A window on native memory, which the caller knows to stay mapped. */
  ByteBuffer view(long address, long size);

  long addressOf(ByteBuffer direct);

  /** Calls a function that takes the thread's {@code JNIEnv}, and returns an object. */
  @Nullable Object callWithEnv(long function);

  /** Closing it leaves what was bound, since the probe is never unloaded. */
  interface Library extends AutoCloseable {
    int callInt(String function);

    /** Binds a class's native methods: {@code ringNext} to {@code sw_ring_next}. */
    void bind(Class<?> calls);

    @Override
    void close();
  }
}
