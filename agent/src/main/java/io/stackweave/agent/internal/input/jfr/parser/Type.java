package io.stackweave.agent.internal.input.jfr.parser;

import java.util.List;

/** A type that a chunk declares. */
final class Type {
  static final Type NONE = new Type(-1, "", 0);

  enum Encoding {
    NUMBER,
    BYTE,
    FLOAT,
    DOUBLE,
    TEXT,
    FIELDS
  }

  final long id;
  final String name;

  /** Its place among the chunk's types. */
  final int index;

  final Encoding encoding;
  Field[] fields = {};

  /** How many numbers a value has if it has nothing else, as a stack's frame does; otherwise 0. */
  int numbers;

  Type(long id, String name, int index) {
    this.id = id;
    // JDK 9 and 10 had other packages.
    this.name =
        name.replace("com.oracle.jdk.", "jdk.").replace("com.oracle.jfr.types.", "jdk.types.");
    this.index = index;
    encoding =
        switch (name) {
          case "char", "short", "int", "long" -> Encoding.NUMBER;
          case "boolean", "byte" -> Encoding.BYTE;
          case "float" -> Encoding.FLOAT;
          case "double" -> Encoding.DOUBLE;
          case "java.lang.String" -> Encoding.TEXT;
          default -> Encoding.FIELDS;
        };
  }

  void declare(List<Field> declared) {
    if (encoding == Encoding.FIELDS) {
      fields = declared.toArray(new Field[0]);
      numbers = fields.length;
      for (Field field : fields) {
        numbers = field.isNumber ? numbers : 0;
      }
    }
  }

  int indexOf(String field) {
    for (int i = 0; i < fields.length; i++) {
      if (fields[i].name.equals(field)) {
        return i;
      }
    }
    return Values.ABSENT;
  }
}
