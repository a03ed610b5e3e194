package io.stackweave.internal.spi;

import java.time.Duration;

/**
 * Behind {@code Diagnosis.of}.
 *
 * @param <S> {@code Stackweave}
 * @param <D> {@code Diagnosis}
 */
public interface DiagnosisTaker<S, D> {
  D take(S stackweave, Duration duration);
}
