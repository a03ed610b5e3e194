package io.stackweave.internal.aggregate;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.walker.stack.Place;
import java.util.function.UnaryOperator;

/**
 * A capture whose native frames have no names yet. Naming can be slow, so it is done apart, on any
 * thread, once.
 */
public interface UnnamedRecording {
  /** About how much heap it holds. */
  long bytes();

  Recording name(Place.NativeNames names);

  /** The same, with a change to make once it is named. */
  default UnnamedRecording then(UnaryOperator<Recording> change) {
    UnnamedRecording before = this;
    return new UnnamedRecording() {
      @Override
      public long bytes() {
        return before.bytes();
      }

      @Override
      public Recording name(Place.NativeNames names) {
        return change.apply(before.name(names));
      }
    };
  }
}
