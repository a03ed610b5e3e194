package io.stackweave.internal.probe;

import com.sun.jna.Function;
import com.sun.jna.JNIEnv;
import com.sun.jna.Library;
import com.sun.jna.Pointer;
import java.lang.invoke.MethodHandles;
import java.util.Map;

/** The JDK's own lookup, which may reach its private members. Never hand it to the application. */
public final class TrustedLookup {
  private TrustedLookup() {}

  /** Call it only after {@link Probe#load}. */
  public static MethodHandles.Lookup get() throws NoSuchFieldException {
    Object lookup =
        Function.getFunction(new Pointer(OwnCalls.lookupFunction()))
            .invoke(
                Object.class,
                new Object[] {JNIEnv.CURRENT},
                Map.of(Library.OPTION_ALLOW_OBJECTS, true));
    if (lookup == null) {
      throw new NoSuchFieldException("MethodHandles.Lookup.IMPL_LOOKUP");
    }
    return (MethodHandles.Lookup) lookup;
  }
}
