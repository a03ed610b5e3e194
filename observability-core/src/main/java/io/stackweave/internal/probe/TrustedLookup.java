package io.stackweave.internal.probe;

import io.stackweave.internal.probe.jna.NativeLinker;
import java.lang.invoke.MethodHandles;

/** The JDK's own lookup, which may reach its private members. Never hand it to the application. */
public final class TrustedLookup {
  private TrustedLookup() {}

  /** Call it only after {@link Probe#load}. */
  public static MethodHandles.Lookup get() throws NoSuchFieldException {
    Object lookup = NativeLinker.get().callWithEnv(OwnCalls.lookupFunction());
    if (lookup == null) {
      throw new NoSuchFieldException("MethodHandles.Lookup.IMPL_LOOKUP");
    }
    return (MethodHandles.Lookup) lookup;
  }
}
