package io.stackweave.linker;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SUPER;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * One class for many lambdas, because loading a class costs more than all that most lambdas do. An
 * object has its lambda's number, and what that has captured.
 */
final class LambdaClass {
  /**
   * Interfaces that are always there, and that no code tells apart by {@code instanceof}. The JDK
   * does that with the consumers of primitives.
   */
  private static final Pattern MAY_SHARE =
      Pattern.compile("java/lang/Runnable|java/util/function/(?!(Int|Long|Double)Consumer)\\w+");

  private static final Type OBJECT = Type.getType(Object.class);
  private static final String NUMBER = "number";

  /** The fields are those that hold what it captures, in order. */
  private record Member(int number, Lambda lambda, Handle body, List<String> fields) {
    String constant() {
      return "CONSTANT" + number;
    }

    Method factory() {
      return new Method("of" + number, lambda.face, lambda.captured);
    }
  }

  private final Type self;
  private final List<Member> members = new ArrayList<>();
  private final Map<String, Type> fields = new TreeMap<>(Map.of(NUMBER, Type.INT_TYPE));

  LambdaClass(String name) {
    self = Type.getObjectType(name);
  }

  /** Lambdas of one kind may share a class. */
  static String kindOf(Lambda lambda) {
    String face = lambda.face.getInternalName();
    return MAY_SHARE.matcher(face).matches() ? "" : face;
  }

  String name() {
    return self.getInternalName();
  }

  /** Returns the static method that takes the place of the lambda's call site. */
  Handle add(Lambda lambda, Handle body) {
    List<String> used = new ArrayList<>();
    Map<Type, Integer> counts = new HashMap<>();
    for (Type captured : lambda.captured) {
      Type type = stored(captured);
      String field =
          (type.equals(OBJECT) ? "object" : type.getClassName())
              + counts.merge(type, 1, Integer::sum);
      fields.put(field, type);
      used.add(field);
    }
    Member member = new Member(members.size(), lambda, body, used);
    members.add(member);
    Method factory = member.factory();
    return new Handle(
        Opcodes.H_INVOKESTATIC, name(), factory.getName(), factory.getDescriptor(), false);
  }

  byte[] toBytes() {
    Set<String> faces = new TreeSet<>();
    Map<Method, List<Member>> methods = new LinkedHashMap<>();
    for (Member member : members) {
      faces.add(member.lambda.face.getInternalName());
      methods.computeIfAbsent(member.lambda.implemented, first -> new ArrayList<>()).add(member);
    }
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    int access = ACC_FINAL | ACC_SUPER | ACC_SYNTHETIC;
    writer.visit(
        Opcodes.V17, access, name(), null, OBJECT.getInternalName(), faces.toArray(String[]::new));
    writeConstructor(writer);
    writeConstants(writer);
    members.forEach(member -> writeFactory(writer, member));
    methods.forEach((method, served) -> writeDispatch(writer, method, served));
    return writer.toByteArray();
  }

  private void writeConstructor(ClassWriter writer) {
    GeneratorAdapter code = new GeneratorAdapter(ACC_PRIVATE, constructor(), null, null, writer);
    code.loadThis();
    code.invokeConstructor(OBJECT, new Method("<init>", "()V"));
    int argument = 0;
    for (Map.Entry<String, Type> field : fields.entrySet()) {
      String descriptor = field.getValue().getDescriptor();
      writer.visitField(ACC_PRIVATE | ACC_FINAL, field.getKey(), descriptor, null, null);
      code.loadThis();
      code.loadArg(argument++);
      code.putField(self, field.getKey(), field.getValue());
    }
    finish(code);
  }

  /** As in the JVM, a lambda that captures nothing is made once. */
  private void writeConstants(ClassWriter writer) {
    GeneratorAdapter code =
        new GeneratorAdapter(ACC_STATIC, new Method("<clinit>", "()V"), null, null, writer);
    for (Member member : members) {
      if (member.fields.isEmpty()) {
        int access = ACC_PRIVATE | ACC_STATIC | ACC_FINAL;
        writer.visitField(access, member.constant(), self.getDescriptor(), null, null);
        construct(code, member);
        code.putStatic(self, member.constant(), self);
      }
    }
    finish(code);
  }

  private void writeFactory(ClassWriter writer, Member member) {
    GeneratorAdapter code = new GeneratorAdapter(ACC_STATIC, member.factory(), null, null, writer);
    if (member.fields.isEmpty()) {
      code.getStatic(self, member.constant(), self);
    } else {
      construct(code, member);
    }
    finish(code);
  }

  private void construct(GeneratorAdapter code, Member member) {
    code.newInstance(self);
    code.dup();
    fields.forEach(
        (name, type) -> {
          if (name.equals(NUMBER)) {
            code.push(member.number);
          } else if (member.fields.contains(name)) {
            code.loadArg(member.fields.indexOf(name));
          } else if (type.equals(OBJECT)) {
            code.visitInsn(Opcodes.ACONST_NULL);
          } else {
            code.push(0);
            code.cast(Type.INT_TYPE, type);
          }
        });
    code.invokeConstructor(self, constructor());
  }

  private void writeDispatch(ClassWriter writer, Method method, List<Member> served) {
    GeneratorAdapter code = new GeneratorAdapter(ACC_PUBLIC, method, null, null, writer);
    int[] numbers = served.stream().mapToInt(Member::number).toArray();
    Label[] cases = served.stream().map(member -> new Label()).toArray(Label[]::new);
    code.loadThis();
    code.getField(self, NUMBER, Type.INT_TYPE);
    code.visitLookupSwitchInsn(cases[0], numbers, cases);
    for (int i = 0; i < cases.length; i++) {
      code.mark(cases[i]);
      Objects.requireNonNull(code.getDelegate()).visitFrame(Opcodes.F_SAME, 0, null, 0, null);
      callBody(code, served.get(i));
    }
    code.endMethod();
  }

  private void callBody(GeneratorAdapter code, Member member) {
    for (int i = 0; i < member.fields.size(); i++) {
      Type captured = member.lambda.captured[i];
      code.loadThis();
      code.getField(self, member.fields.get(i), stored(captured));
      if (stored(captured).equals(OBJECT)) {
        code.checkCast(captured);
      }
    }
    code.loadArgs();
    Handle body = member.body;
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC, body.getOwner(), body.getName(), body.getDesc(), body.isInterface());
    code.returnValue();
  }

  private Method constructor() {
    return new Method("<init>", Type.VOID_TYPE, fields.values().toArray(Type[]::new));
  }

  private static Type stored(Type captured) {
    return captured.getSort() < Type.ARRAY ? captured : OBJECT;
  }

  private static void finish(GeneratorAdapter code) {
    code.returnValue();
    code.endMethod();
  }
}
