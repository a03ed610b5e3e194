package io.stackweave.internal.symbols.nativecode;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.symbols.elf.AddressRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The frames at an address.
 *
 * @param complete false if they lack lines and inlined functions that the module has
 * @param sameFor in a module with no lines, the addresses of this function that read the same
 */
record Answer(List<Frame> frames, boolean complete, @Nullable AddressRange sameFor) {
  private static final int ENTRY_BYTES = 200;
  private static final int FRAME_BYTES = 240;

  boolean covers(long linkedAddress) {
    return sameFor != null && sameFor.contains(linkedAddress);
  }

  /** For an address that it {@link #covers}. */
  List<Frame> framesAt(long address) {
    Frame frame = frames.get(0);
    return List.of(new Frame(frame.region(), frame.source(), frame.kind(), false, -1, 0, address));
  }

  int heapBytes() {
    int bytes = ENTRY_BYTES;
    for (Frame frame : frames) {
      bytes += FRAME_BYTES + frame.name().length() + frame.source().file().length();
      bytes += frame.region().canonicalName().length();
    }
    return bytes;
  }
}
