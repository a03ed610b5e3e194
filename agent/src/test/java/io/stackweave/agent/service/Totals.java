package io.stackweave.agent.service;

/** A capture's weight in its event's unit: all of it, and that of the stacks with one method. */
record Totals(long all, long inMethod) {
  static final Totals NONE = new Totals(0, 0);

  Totals plus(long weight, boolean hasMethod) {
    return new Totals(all + weight, inMethod + (hasMethod ? weight : 0));
  }
}
