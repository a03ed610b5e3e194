package io.stackweave.internal.walker.stack;

import org.jspecify.annotations.Nullable;

/** Tells whether a walk is the one that was seen last, and has not been used again since. */
public final class LastWalk {
  private @Nullable Walk walk;
  private long edition;

  public boolean is(Walk other) {
    return other == walk && other.edition() == edition;
  }

  public void set(Walk last) {
    walk = last;
    edition = last.edition();
  }

  public void forget() {
    walk = null;
  }
}
