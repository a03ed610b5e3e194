package io.stackweave.internal.aggregate;

import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Virtual;

/**
 * A virtual thread in a capture, or several that share a row.
 *
 * @param id Java's id, or 0 for a shared row
 */
public record VirtualRow(long id, String name) implements SampledThread {
  @Override
  public Location toLocation() {
    return Virtual.PLAIN.toLocation(name, 0, id);
  }
}
