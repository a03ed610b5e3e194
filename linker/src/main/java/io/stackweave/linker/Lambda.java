package io.stackweave.linker;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SUPER;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * One lambda or method reference, as {@link java.lang.invoke.LambdaMetafactory} specifies it. Its
 * class holds what was captured. The conversions and the call are in a static method of the class
 * that it was written in, since the target may be private.
 */
final class Lambda {
  static final String FACTORY = "of";

  private static final Type OBJECT = Type.getType(Object.class);
  private static final String ONLY_INSTANCE = "INSTANCE";

  private final Method factory;
  private final Method implemented;
  private final Handle target;
  private final Type instantiated;
  private final Type[] captured;

  Lambda(String name, String siteDescriptor, Object[] bootstrapArguments) {
    factory = new Method(FACTORY, siteDescriptor);
    implemented = new Method(name, ((Type) bootstrapArguments[0]).getDescriptor());
    target = (Handle) bootstrapArguments[1];
    instantiated = (Type) bootstrapArguments[2];
    captured = factory.getArgumentTypes();
  }

  /** What was captured, then the interface's parameters. */
  String bodyDescriptor() {
    List<Type> parameters = new ArrayList<>(List.of(captured));
    parameters.addAll(List.of(implemented.getArgumentTypes()));
    return Type.getMethodDescriptor(implemented.getReturnType(), parameters.toArray(Type[]::new));
  }

  void writeBody(GeneratorAdapter code) {
    Type owner = Type.getObjectType(target.getOwner());
    boolean constructs = target.getTag() == Opcodes.H_NEWINVOKESPECIAL;
    List<Type> wanted = new ArrayList<>(List.of(Type.getArgumentTypes(target.getDesc())));
    if (constructs) {
      code.newInstance(owner);
      code.dup();
    } else if (target.getTag() != Opcodes.H_INVOKESTATIC) {
      wanted.add(0, owner);
    }
    for (int i = 0; i < wanted.size(); i++) {
      code.loadArg(i);
      if (i >= captured.length) {
        Type promised = instantiated.getArgumentTypes()[i - captured.length];
        convert(code, code.getArgumentTypes()[i], promised);
        convert(code, promised, wanted.get(i));
      }
    }
    code.visitMethodInsn(
        opcode(), target.getOwner(), target.getName(), target.getDesc(), target.isInterface());
    if (code.getReturnType().getSort() != Type.VOID) {
      Type result = constructs ? owner : Type.getReturnType(target.getDesc());
      convert(
          code, result, isPrimitive(result) ? instantiated.getReturnType() : code.getReturnType());
    }
    code.returnValue();
  }

  byte[] toClass(String name, Handle body) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    String[] interfaces = {factory.getReturnType().getInternalName()};
    int access = ACC_FINAL | ACC_SUPER | ACC_SYNTHETIC;
    writer.visit(Opcodes.V17, access, name, null, OBJECT.getInternalName(), interfaces);
    Type self = Type.getObjectType(name);
    writeFactory(writer, self, writeConstructor(writer, self));
    GeneratorAdapter code = new GeneratorAdapter(ACC_PUBLIC, implemented, null, null, writer);
    for (int i = 0; i < captured.length; i++) {
      code.loadThis();
      code.getField(self, field(i), captured[i]);
    }
    code.loadArgs();
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC, body.getOwner(), body.getName(), body.getDesc(), body.isInterface());
    finish(code);
    return writer.toByteArray();
  }

  private Method writeConstructor(ClassWriter writer, Type self) {
    Method constructor = new Method("<init>", Type.VOID_TYPE, captured);
    GeneratorAdapter code = new GeneratorAdapter(ACC_PRIVATE, constructor, null, null, writer);
    code.loadThis();
    code.invokeConstructor(OBJECT, new Method("<init>", "()V"));
    for (int i = 0; i < captured.length; i++) {
      writer.visitField(ACC_PRIVATE | ACC_FINAL, field(i), captured[i].getDescriptor(), null, null);
      code.loadThis();
      code.loadArg(i);
      code.putField(self, field(i), captured[i]);
    }
    finish(code);
    return constructor;
  }

  /** As in the JVM, a lambda that captures nothing is made once. */
  private void writeFactory(ClassWriter writer, Type self, Method constructor) {
    Method maker = captured.length == 0 ? new Method("<clinit>", "()V") : factory;
    GeneratorAdapter code = new GeneratorAdapter(ACC_STATIC, maker, null, null, writer);
    code.newInstance(self);
    code.dup();
    code.loadArgs();
    code.invokeConstructor(self, constructor);
    if (captured.length == 0) {
      writer.visitField(ACC_STATIC | ACC_FINAL, ONLY_INSTANCE, self.getDescriptor(), null, null);
      code.putStatic(self, ONLY_INSTANCE, self);
      finish(code);
      code = new GeneratorAdapter(ACC_STATIC, factory, null, null, writer);
      code.getStatic(self, ONLY_INSTANCE, self);
    }
    finish(code);
  }

  private int opcode() {
    return switch (target.getTag()) {
      case Opcodes.H_INVOKESTATIC -> Opcodes.INVOKESTATIC;
      case Opcodes.H_INVOKEVIRTUAL -> Opcodes.INVOKEVIRTUAL;
      case Opcodes.H_INVOKEINTERFACE -> Opcodes.INVOKEINTERFACE;
      default -> Opcodes.INVOKESPECIAL;
    };
  }

  private static void convert(GeneratorAdapter code, Type from, Type to) {
    if (from.equals(to)) {
      return;
    }
    if (isPrimitive(from) && isPrimitive(to)) {
      code.cast(from, to);
    } else if (isPrimitive(from)) {
      code.valueOf(from);
    } else if (from.equals(Type.getType(Character.class)) && isPrimitive(to)) {
      code.unbox(Type.CHAR_TYPE);
      code.cast(Type.CHAR_TYPE, to);
    } else if (isPrimitive(to)) {
      code.unbox(to);
      code.cast(to.getSort() == Type.BYTE || to.getSort() == Type.SHORT ? Type.INT_TYPE : to, to);
    } else {
      code.checkCast(to);
    }
  }

  private static boolean isPrimitive(Type type) {
    return type.getSort() < Type.ARRAY;
  }

  private static String field(int index) {
    return "captured" + index;
  }

  private static void finish(GeneratorAdapter code) {
    code.returnValue();
    code.endMethod();
  }
}
