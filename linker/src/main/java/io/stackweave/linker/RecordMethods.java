package io.stackweave.linker;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * A record's equals, hashCode or toString, as a static method whose first parameter is the record.
 */
final class RecordMethods {
  private static final Type OBJECTS = Type.getType(Objects.class);

  private final GeneratorAdapter code;
  private final Type record;
  private final List<Handle> fields;

  /** The arguments are those of {@link java.lang.runtime.ObjectMethods#bootstrap}. */
  RecordMethods(GeneratorAdapter code, Object[] bootstrapArguments) {
    this.code = code;
    record = (Type) bootstrapArguments[0];
    fields = Stream.of(bootstrapArguments).skip(2).map(Handle.class::cast).toList();
  }

  void write(String name) {
    switch (name) {
      case "equals" -> writeEquals();
      case "hashCode" -> writeHashCode();
      default -> writeToString();
    }
  }

  private void writeEquals() {
    Label different = code.newLabel();
    code.loadArg(1);
    code.instanceOf(record);
    code.ifZCmp(GeneratorAdapter.EQ, different);
    for (Handle field : fields) {
      load(0, field);
      Type type = load(1, field);
      if (type.getSort() >= Type.ARRAY) {
        code.invokeStatic(OBJECTS, Method.getMethod("boolean equals(Object, Object)"));
        code.ifZCmp(GeneratorAdapter.EQ, different);
      } else {
        code.invokeStatic(box(type), new Method("compare", Type.INT_TYPE, new Type[] {type, type}));
        code.ifZCmp(GeneratorAdapter.NE, different);
      }
    }
    code.push(true);
    code.returnValue();
    code.mark(different);
    code.visitFrame(Opcodes.F_NEW, 0, new Object[0], 0, new Object[0]);
    code.push(false);
    code.returnValue();
  }

  private void writeHashCode() {
    code.push(0);
    for (Handle field : fields) {
      code.push(31);
      code.math(GeneratorAdapter.MUL, Type.INT_TYPE);
      Type type = load(0, field);
      if (type.getSort() >= Type.ARRAY) {
        code.invokeStatic(OBJECTS, Method.getMethod("int hashCode(Object)"));
      } else {
        code.invokeStatic(box(type), new Method("hashCode", Type.INT_TYPE, new Type[] {type}));
      }
      code.math(GeneratorAdapter.ADD, Type.INT_TYPE);
    }
    code.returnValue();
  }

  private void writeToString() {
    Concatenation text = new Concatenation(code);
    code.push(record);
    code.invokeVirtual(Type.getType(Class.class), Method.getMethod("String getSimpleName()"));
    text.appendTop(Type.getType(String.class));
    text.append("[");
    for (int i = 0; i < fields.size(); i++) {
      text.append((i == 0 ? "" : ", ") + fields.get(i).getName() + "=");
      text.appendTop(load(0, fields.get(i)));
    }
    text.append("]");
    text.returnString();
  }

  private Type load(int argument, Handle field) {
    Type type = Type.getType(field.getDesc());
    code.loadArg(argument);
    if (argument != 0) {
      code.checkCast(record);
    }
    code.getField(record, field.getName(), type);
    return type;
  }

  private static Type box(Type primitive) {
    return Type.getType(
        switch (primitive.getSort()) {
          case Type.BOOLEAN -> Boolean.class;
          case Type.CHAR -> Character.class;
          case Type.BYTE -> Byte.class;
          case Type.SHORT -> Short.class;
          case Type.INT -> Integer.class;
          case Type.FLOAT -> Float.class;
          case Type.LONG -> Long.class;
          default -> Double.class;
        });
  }
}
