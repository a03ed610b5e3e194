package io.stackweave.internal.hotspot.code;

/** Spells a type as source code does. */
public final class TypeNames {
  private TypeNames() {}

  /** Turns {@code [Ljava/lang/String;} into {@code java.lang.String[]}. */
  public static String ofSignature(String signature) {
    int dimensions = signature.lastIndexOf('[') + 1;
    String element =
        switch (signature.charAt(dimensions)) {
          case 'Z' -> "boolean";
          case 'B' -> "byte";
          case 'C' -> "char";
          case 'S' -> "short";
          case 'I' -> "int";
          case 'J' -> "long";
          case 'F' -> "float";
          case 'D' -> "double";
          default -> className(signature.substring(dimensions + 1, signature.length() - 1));
        };
    return element + "[]".repeat(dimensions);
  }

  /** A hidden class, such as a lambda's, has its address after a dot, which differs in each run. */
  private static String className(String internal) {
    int dot = internal.indexOf('.');
    return (dot < 0 ? internal : JavaClass.withoutCounter(internal.substring(0, dot)))
        .replace('/', '.');
  }
}
