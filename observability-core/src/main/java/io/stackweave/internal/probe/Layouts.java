package io.stackweave.internal.probe;

import io.stackweave.internal.hotspot.ProbeStruct;

/**
 * Passes structures to the probe. It checks their size, and this side the names of their fields.
 */
public final class Layouts {
  private Layouts() {}

  /** Throws {@link IllegalStateException} if the two sides differ. */
  public static long[] toWords(ProbeStruct struct) {
    return struct.toWords(ProbeCalls.layoutFields(struct.name(), struct.wordCount()));
  }
}
