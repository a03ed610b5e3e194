package io.stackweave.linker;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * One lambda or method reference, as {@link java.lang.invoke.LambdaMetafactory} specifies it. A
 * {@link LambdaClass} holds what was captured. The conversions and the call are in a static method
 * of the class that it was written in, since the target may be private.
 */
final class Lambda {
  final Type face;
  final Method implemented;
  final Type[] captured;

  private final Handle target;
  private final Type instantiated;

  Lambda(String name, String siteDescriptor, Object[] bootstrapArguments) {
    face = Type.getReturnType(siteDescriptor);
    implemented = new Method(name, ((Type) bootstrapArguments[0]).getDescriptor());
    target = (Handle) bootstrapArguments[1];
    instantiated = (Type) bootstrapArguments[2];
    captured = Type.getArgumentTypes(siteDescriptor);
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
}
