package io.stackweave.internal.definitions;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A method, function, stub or gap.
 *
 * @param name {@code pkg.Class.method}, a demangled name without parameters, {@code
 *     module+0xoffset}, a stub's name or {@code [gap: reason]}
 * @param canonicalName the name with its descriptor, or the mangled name; otherwise the name again
 * @param mapping the module of a native function
 * @param origin where a Java method's class came from
 */
public record Region(
    String name, String canonicalName, @Nullable Mapping mapping, ClassOrigin origin) {
  public Region(String name, String canonicalName, @Nullable Mapping mapping) {
    this(name, canonicalName, mapping, ClassOrigin.UNKNOWN);
  }

  public static Region named(String name) {
    return new Region(name, name, null);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Region that
            && name.equals(that.name)
            && canonicalName.equals(that.canonicalName)
            && origin.owner() == that.origin.owner()
            && origin.source().equals(that.origin.source())
            && Objects.equals(mapping, that.mapping));
  }

  /** Written out, like equals: a record's own are slow until compiled. */
  @Override
  public int hashCode() {
    return name.hashCode() * 31 + canonicalName.hashCode();
  }
}
