package io.stackweave.agent.internal.input.jfr;

import java.util.List;

/** Knows which of another tool's event types make up one of our events, and what each weighs. */
interface EventReader {
  boolean isIn(Part part);

  /** Comes before the parts are read, for a weight that depends on other parts. */
  default void survey(List<Part> parts) {}

  void read(Part part, Profile profile);
}
