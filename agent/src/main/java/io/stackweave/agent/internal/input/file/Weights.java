package io.stackweave.agent.internal.input.file;

import java.io.IOException;

/** The sum of a file's counts. It is kept so low that no sum of its parts can overflow. */
public final class Weights {
  /** What a sample's 56 bits hold. */
  private static final long MOST = (1L << 55) - 1;

  private final Input input;
  private long total;

  public Weights(Input input) {
    this.input = input;
  }

  /** Returns the weight, which is not negative. */
  public long add(long weight) throws IOException {
    if (weight > MOST - total) {
      throw input.fault(
          "its counts add up to more than " + MOST + ", so it is damaged or needs a larger unit");
    }
    total += weight;
    return weight;
  }
}
