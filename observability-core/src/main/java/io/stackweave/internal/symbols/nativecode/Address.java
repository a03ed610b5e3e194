package io.stackweave.internal.symbols.nativecode;

import org.jspecify.annotations.Nullable;

/**
 * What an answer is cached under. A record's own equals and hashCode are slow until compiled.
 *
 * @param serial of one load of a module
 */
record Address(long serial, long address, long functionStart) {
  Address wholeFunction() {
    return new Address(serial, 0, functionStart);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Address that
        && address == that.address
        && functionStart == that.functionStart
        && serial == that.serial;
  }

  @Override
  public int hashCode() {
    return Long.hashCode((address * 31 + functionStart) * 31 + serial);
  }
}
