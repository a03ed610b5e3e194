package io.stackweave.internal.definitions;

import java.util.Locale;

/**
 * Where a Java method's class came from.
 *
 * @param owner whose code it is, as far as the class alone tells. A report settles that from all of
 *     a capture's classes.
 * @param source a module of the JDK, or the end of the path of a jar or folder, as in {@code
 *     java.base}, {@code h2.jar}, {@code classes/} or {@code WEB-INF/lib/h2.jar}; or empty
 */
public record ClassOrigin(Owner owner, String source) {
  /** Of native code, and of a file that does not tell. */
  public static final ClassOrigin UNKNOWN = new ClassOrigin(Owner.UNKNOWN, "");

  /** Whose code it is. */
  public enum Owner {
    UNKNOWN,
    JDK,
    LIBRARY,
    APPLICATION;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
