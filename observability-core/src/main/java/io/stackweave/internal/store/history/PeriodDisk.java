package io.stackweave.internal.store.history;

import io.stackweave.internal.definitions.Recording;
import java.io.IOException;

/** Where periods are written. Any call may take for ever. */
interface PeriodDisk {
  /** Fails if writing is sure to. */
  void prepare() throws IOException;

  /** Writes a period whole, or not at all. */
  void write(Recording period) throws IOException;
}
