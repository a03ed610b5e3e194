package io.stackweave.internal.hotspot;

import java.util.regex.Pattern;

/**
 * The class that holds a method.
 *
 * @param name as {@link Class#getName} gives it
 * @param stableName without the address that ends a hidden class's name, so that processes compare
 * @param loader HotSpot's name and id for its loader, or empty if the class can be unloaded before
 *     its loader
 */
record JavaClass(String name, String stableName, String file, String loader) {
  private static final Pattern HIDDEN = Pattern.compile("\\+(0x\\p{XDigit}+)$");

  static JavaClass of(String internalName, String file, String loader) {
    String dotted = internalName.replace('/', '.');
    if (!dotted.contains("+0x")) {
      return new JavaClass(dotted, dotted, file, loader);
    }
    return new JavaClass(
        HIDDEN.matcher(dotted).replaceFirst("/$1"),
        HIDDEN.matcher(dotted).replaceFirst(""),
        file,
        loader);
  }

  boolean isIdentified() {
    return !loader.isEmpty();
  }
}
