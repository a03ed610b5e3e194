package io.stackweave.linker;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * Turns the {@code invokedynamic} of lambdas, string concatenation and records into plain calls.
 * The JVM links each of those by generating classes, which takes milliseconds apiece, and makes its
 * class generator hot enough for the JIT to spend seconds on it. Other call sites stay as they are.
 */
final class CallSites extends ClassVisitor {
  private final Map<String, byte[]> madeClasses;
  private final Map<List<Object>, Handle> factories = new HashMap<>();
  private final Map<String, LambdaClass> lambdaClasses = new LinkedHashMap<>();
  private final List<Runnable> addedMethods = new ArrayList<>();
  private String owner = "";
  private boolean isInterface;

  /** The classes that it makes for lambdas are put in the map. */
  CallSites(ClassVisitor next, Map<String, byte[]> madeClasses) {
    super(Opcodes.ASM9, next);
    this.madeClasses = madeClasses;
  }

  @Override
  public void visit(
      int version,
      int access,
      String name,
      @Nullable String signature,
      @Nullable String superName,
      String @Nullable [] interfaces) {
    owner = name;
    isInterface = (access & Opcodes.ACC_INTERFACE) != 0;
    super.visit(version, access, name, signature, superName, interfaces);
  }

  @Override
  public MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    return new Calls(super.visitMethod(access, name, descriptor, signature, exceptions));
  }

  @Override
  public void visitEnd() {
    addedMethods.forEach(Runnable::run);
    lambdaClasses.values().forEach(made -> madeClasses.put(made.name(), made.toBytes()));
    super.visitEnd();
  }

  /** Adds a static method to the class, where it has the access that the call site had. */
  private Handle add(String purpose, String descriptor, Consumer<GeneratorAdapter> body) {
    Method method = new Method(purpose + "$" + addedMethods.size(), descriptor);
    int access =
        Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC | (isInterface ? Opcodes.ACC_PUBLIC : 0);
    addedMethods.add(
        () -> {
          GeneratorAdapter code = new GeneratorAdapter(access, method, null, null, cv);
          body.accept(code);
          code.endMethod();
        });
    return new Handle(Opcodes.H_INVOKESTATIC, owner, method.getName(), descriptor, isInterface);
  }

  private Handle factory(String name, String descriptor, Object[] arguments) {
    return factories.computeIfAbsent(
        List.of(name, descriptor, List.of(arguments)),
        unused -> {
          Lambda lambda = new Lambda(name, descriptor, arguments);
          Handle body = add("call", lambda.bodyDescriptor(), lambda::writeBody);
          String made = owner + "$Lambda" + lambdaClasses.size();
          return lambdaClasses
              .computeIfAbsent(LambdaClass.kindOf(lambda), kind -> new LambdaClass(made))
              .add(lambda, body);
        });
  }

  private final class Calls extends MethodVisitor {
    Calls(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public void visitInvokeDynamicInsn(
        String name, String descriptor, Handle bootstrap, Object... arguments) {
      switch (bootstrap.getOwner() + "." + bootstrap.getName()) {
        case "java/lang/invoke/LambdaMetafactory.metafactory" ->
            call(factory(name, descriptor, arguments));
        case "java/lang/invoke/StringConcatFactory.makeConcatWithConstants" ->
            call(add("concat", descriptor, code -> Concatenation.write(code, arguments)));
        case "java/lang/runtime/ObjectMethods.bootstrap" ->
            call(add(name, descriptor, code -> new RecordMethods(code, arguments).write(name)));
        default -> super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
      }
    }

    private void call(Handle method) {
      visitMethodInsn(
          Opcodes.INVOKESTATIC,
          method.getOwner(),
          method.getName(),
          method.getDesc(),
          method.isInterface());
    }
  }
}
