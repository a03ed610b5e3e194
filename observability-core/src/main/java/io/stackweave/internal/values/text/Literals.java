package io.stackweave.internal.values.text;

import java.util.HexFormat;

/** Spells values as Java source does. No result has a line break or a control character. */
final class Literals {
  private static final String ESCAPED = "\b\t\n\f\r\\";
  private static final String LETTERS = "btnfr\\";

  private Literals() {}

  /** The type is the letter of a descriptor. */
  static String primitive(char type, long bits) {
    return switch (type) {
      case 'Z' -> Boolean.toString((byte) bits != 0);
      case 'B' -> Byte.toString((byte) bits);
      case 'S' -> Short.toString((short) bits);
      case 'C' -> quoted(String.valueOf((char) bits), '\'');
      case 'J' -> bits + "L";
      case 'F' -> {
        float value = Float.intBitsToFloat((int) bits);
        yield Float.isFinite(value) ? value + "f" : "Float." + nonFinite(value);
      }
      case 'D' -> {
        double value = Double.longBitsToDouble(bits);
        yield Double.isFinite(value) ? Double.toString(value) : "Double." + nonFinite(value);
      }
      default -> Integer.toString((int) bits);
    };
  }

  static String quoted(String text, char quote) {
    return quote + escaped(text).replace(String.valueOf(quote), "\\" + quote) + quote;
  }

  /** Also for names, since a class file may have nearly any character in one. */
  static String escaped(String text) {
    if (isPlain(text)) {
      return text;
    }
    StringBuilder out = new StringBuilder();
    text.codePoints().forEach(letter -> append(letter, out));
    return out.toString();
  }

  /** A class's name without its package. An array's length, if given, goes in its brackets. */
  static String type(String className, String length) {
    int depth = className.lastIndexOf('[') + 1;
    String name = className.substring(depth);
    if (depth > 0) {
      name =
          switch (name) {
            case "Z" -> "boolean";
            case "B" -> "byte";
            case "C" -> "char";
            case "S" -> "short";
            case "I" -> "int";
            case "J" -> "long";
            case "F" -> "float";
            case "D" -> "double";
            default -> name.replaceFirst("^L", "").replace(";", "");
          };
    }
    // A hidden class has its address after a plus sign.
    int end = name.indexOf("+0x") < 0 ? name.length() : name.indexOf("+0x");
    String simple = escaped(name.substring(name.lastIndexOf('.', end) + 1, end));
    return depth == 0 ? simple : simple + "[" + length + "]" + "[]".repeat(depth - 1);
  }

  private static boolean isPlain(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < ' ' || text.charAt(i) > '~' || text.charAt(i) == '\\') {
        return false;
      }
    }
    return true;
  }

  private static void append(int letter, StringBuilder out) {
    int known = ESCAPED.indexOf(letter);
    if (known >= 0) {
      out.append('\\').append(LETTERS.charAt(known));
    } else if (isInvisible(letter)) {
      for (char half : Character.toChars(letter)) {
        out.append("\\u").append(HexFormat.of().toHexDigits(half));
      }
    } else {
      out.appendCodePoint(letter);
    }
  }

  private static boolean isInvisible(int letter) {
    int type = Character.getType(letter);
    return type == Character.CONTROL
        || type == Character.FORMAT
        || type == Character.SURROGATE
        || type == Character.UNASSIGNED
        || type == Character.LINE_SEPARATOR
        || type == Character.PARAGRAPH_SEPARATOR;
  }

  private static String nonFinite(double value) {
    return Double.isNaN(value) ? "NaN" : value > 0 ? "POSITIVE_INFINITY" : "NEGATIVE_INFINITY";
  }
}
