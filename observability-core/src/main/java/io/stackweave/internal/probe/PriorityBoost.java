package io.stackweave.internal.probe;

/** Lets one thread go first while somebody waits for its work on a crowded machine. */
public final class PriorityBoost {
  private boolean hurries;

  /** For the thread itself. */
  public void set(boolean somebodyWaits) {
    boolean wanted = somebodyWaits && OwnCalls.crowded() != 0;
    if (wanted != hurries) {
      hurries = wanted;
      OwnCalls.hurry(wanted ? 1 : 0);
    }
  }
}
