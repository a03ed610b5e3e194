package io.stackweave.internal.spi;

/**
 * Behind {@code Stackweave.open}.
 *
 * @param <S> {@code Settings}
 * @param <T> {@code Stackweave}
 */
public interface EngineOpener<S, T> {
  T open(S settings);
}
