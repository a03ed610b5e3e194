package io.stackweave.internal.sampling;

import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.definitions.Location;
import java.util.Map;

/** A thread under one of the names that it has had. */
public record NamedThread(KnownThread thread, String name) implements SampledThread {
  @Override
  public int slot() {
    return thread.slot;
  }

  @Override
  public int serial() {
    return thread.serial;
  }

  @Override
  public Location toLocation() {
    return new Location(
        name, thread.tid, thread.javaId, thread.daemon, thread.priority, -1, Map.of());
  }
}
