package io.stackweave.linker;

import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/** Code that builds a string with a StringBuilder, which lies on the operand stack meanwhile. */
final class Concatenation {
  private static final Type BUILDER = Type.getType(StringBuilder.class);
  private static final Type STRING = Type.getType(String.class);
  private static final char ARGUMENT = '\1';
  private static final char CONSTANT = '\2';

  private final GeneratorAdapter code;

  Concatenation(GeneratorAdapter code) {
    this.code = code;
    code.newInstance(BUILDER);
    code.dup();
    code.invokeConstructor(BUILDER, new Method("<init>", "()V"));
  }

  /**
   * Follows a recipe of {@link java.lang.invoke.StringConcatFactory}; its constants come after it.
   */
  static void write(GeneratorAdapter code, Object[] bootstrapArguments) {
    Concatenation result = new Concatenation(code);
    StringBuilder literal = new StringBuilder();
    String recipe = (String) bootstrapArguments[0];
    int argument = 0;
    int constant = 1;
    for (int at = 0; at < recipe.length(); at++) {
      char next = recipe.charAt(at);
      if (next == ARGUMENT) {
        result.append(literal.toString());
        literal.setLength(0);
        code.loadArg(argument);
        result.appendTop(code.getArgumentTypes()[argument++]);
      } else {
        literal.append(next == CONSTANT ? bootstrapArguments[constant++] : next);
      }
    }
    result.append(literal.toString());
    result.returnString();
  }

  void append(String literal) {
    if (!literal.isEmpty()) {
      code.push(literal);
      appendTop(STRING);
    }
  }

  /** Appends the value that is on top of the stack. */
  void appendTop(Type type) {
    Type parameter =
        switch (type.getSort()) {
          case Type.BYTE, Type.SHORT -> Type.INT_TYPE;
          case Type.ARRAY, Type.OBJECT -> type.equals(STRING) ? type : Type.getType(Object.class);
          default -> type;
        };
    code.invokeVirtual(BUILDER, new Method("append", BUILDER, new Type[] {parameter}));
  }

  void returnString() {
    code.invokeVirtual(BUILDER, new Method("toString", STRING, new Type[0]));
    code.returnValue();
  }
}
