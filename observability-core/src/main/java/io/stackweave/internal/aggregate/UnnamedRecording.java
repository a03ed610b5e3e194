package io.stackweave.internal.aggregate;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.walker.stack.Place;

/**
 * A capture whose native frames have no names yet. Naming can be slow, so it is done apart, on any
 * thread, once.
 */
public interface UnnamedRecording {
  /** About how much heap it holds. */
  long bytes();

  Recording name(Place.NativeNames names);
}
