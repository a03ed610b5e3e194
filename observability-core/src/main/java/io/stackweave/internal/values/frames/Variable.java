package io.stackweave.internal.values.frames;

import io.stackweave.internal.definitions.Values;
import io.stackweave.internal.hotspot.locals.Local;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A variable as a copy of its stack has it.
 *
 * @param unknown why it has no value, if it has none
 * @param bits its value. A reference is in whichever form its frame has it.
 * @param address where the process has those bits; 0 for a constant, and in a frozen frame
 */
public record Variable(Local local, @Nullable Unknown unknown, long bits, long address) {
  /** Why a value is not shown. docs/reference/values.md explains each to users. */
  public enum Unknown {
    OPTIMIZED_AWAY,
    NO_LONGER_USED,
    RUNNING,
    MAY_HAVE_MOVED,
    NOT_READABLE;

    public String describe() {
      return Values.UNKNOWN + name().toLowerCase(Locale.ROOT).replace('_', ' ') + ">";
    }
  }

  /** Whether it may lead to an object. */
  public boolean isPointer() {
    return unknown == null
        && local.isReference()
        && (bits != 0 || local.home().place() == Local.Place.CODE);
  }
}
