package io.stackweave.internal.output.jfr;

import java.util.List;

/** Turns a type's name as Java spells it, {@code byte[]}, into the JVM's, {@code [B}, and back. */
public final class JvmNames {
  private static final String CODES = "ZBCSIJFD";
  private static final List<String> PRIMITIVES =
      List.of("boolean", "byte", "char", "short", "int", "long", "float", "double");

  private JvmNames() {}

  static String toJvm(String name) {
    String element = name;
    String brackets = "";
    for (; element.endsWith("[]"); element = element.substring(0, element.length() - 2)) {
      brackets += "[";
    }
    int primitive = PRIMITIVES.indexOf(element);
    String slashed = element.replace('.', '/');
    if (brackets.isEmpty()) {
      return slashed;
    }
    return brackets + (primitive < 0 ? "L" + slashed + ";" : CODES.charAt(primitive));
  }

  /**
   * Readers take a library such as {@code [vdso]} for an array, and Mission Control then throws.
   */
  static String ofLibrary(String name) {
    return name.replace('[', '(').replace(']', ')');
  }

  public static String toJava(String name) {
    int dimensions = name.lastIndexOf('[') + 1;
    String element = name.substring(dimensions).replace('/', '.');
    if (dimensions > 0 && element.length() == 1 && CODES.contains(element)) {
      element = PRIMITIVES.get(CODES.indexOf(element));
    } else if (dimensions > 0 && element.startsWith("L") && element.endsWith(";")) {
      element = element.substring(1, element.length() - 1);
    }
    return element + "[]".repeat(dimensions);
  }
}
