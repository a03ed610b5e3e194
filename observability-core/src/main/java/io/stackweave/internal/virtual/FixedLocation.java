package io.stackweave.internal.virtual;

import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.definitions.Location;

/** A location of a snapshot of which all is known. No two are equal. */
final class FixedLocation implements SampledThread {
  private final Location location;

  FixedLocation(Location location) {
    this.location = location;
  }

  @Override
  public String name() {
    return location.name();
  }

  @Override
  public Location toLocation() {
    return location;
  }
}
