package io.stackweave.agent.internal.input.jfr.parser;

/** A field of a type. */
final class Field {
  final String name;
  final Type type;

  /** Whether it holds a key into its type's pool of constants. */
  final boolean isKey;

  final boolean isArray;
  final boolean isNumber;
  final boolean isByte;

  /** Of a time, such as {@code TICKS}; otherwise empty. */
  final String unit;

  Field(String name, Type type, boolean isKey, boolean isArray, String unit) {
    this.name = name;
    this.type = type;
    this.isKey = isKey;
    this.isArray = isArray;
    this.unit = unit;
    isNumber = !isArray && (isKey || type.encoding == Type.Encoding.NUMBER);
    isByte = !isArray && !isKey && type.encoding == Type.Encoding.BYTE;
  }
}
