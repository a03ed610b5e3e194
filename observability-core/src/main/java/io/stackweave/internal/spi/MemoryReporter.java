package io.stackweave.internal.spi;

import java.time.Duration;

/**
 * Behind the bridge's account of resident memory.
 *
 * @param <S> {@code Stackweave}
 */
public interface MemoryReporter<S> {
  String report(S stackweave, Duration duration, String format);
}
