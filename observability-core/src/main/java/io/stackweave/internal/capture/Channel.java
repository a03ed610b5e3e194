package io.stackweave.internal.capture;

/** The probe's channels of one client: so many captures can run at once. */
enum Channel {
  SNAPSHOT,
  CPU,
  WALL,
  CONTINUOUS_CPU,
  CONTINUOUS_WALL,
  STALL;

  @SuppressWarnings("EnumOrdinal") // The order is the numbering.
  int index() {
    return ordinal();
  }
}
