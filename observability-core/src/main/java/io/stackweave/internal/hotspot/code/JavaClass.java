package io.stackweave.internal.hotspot.code;

/**
 * The class that holds a method.
 *
 * @param name as {@link Class#getName} gives it
 * @param stableName without the address and the counter that end a hidden class's name, so that
 *     processes compare
 * @param loader HotSpot's name and id for its loader, or empty if the class can be unloaded before
 *     its loader
 */
public record JavaClass(String name, String stableName, String file, String loader) {
  private static final String LAMBDA = "$$Lambda";

  public static JavaClass of(String internalName, String file, String loader) {
    String dotted = internalName.replace('/', '.');
    int address = dotted.lastIndexOf("+0x");
    if (address < 0) {
      return new JavaClass(dotted, withoutCounter(dotted), file, loader);
    }
    String plain = dotted.substring(0, address);
    return new JavaClass(
        plain + "/" + dotted.substring(address + 1), withoutCounter(plain), file, loader);
  }

  /** Up to JDK 20, a lambda's class is numbered by how many were linked before it, in any class. */
  public static String withoutCounter(String hiddenName) {
    int end = hiddenName.lastIndexOf(LAMBDA + "$") + LAMBDA.length();
    boolean numbered =
        end >= LAMBDA.length()
            && end + 1 < hiddenName.length()
            && Character.isDigit(hiddenName.charAt(end + 1));
    return numbered ? hiddenName.substring(0, end) : hiddenName;
  }

  boolean isIdentified() {
    return !loader.isEmpty();
  }
}
