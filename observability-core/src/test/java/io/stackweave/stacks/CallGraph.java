package io.stackweave.stacks;

import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * A random call graph, as a class. Every call has a line of its own, so a caller's line says which
 * callee is possible. Classes of one graph differ only in their names, which makes a stale answer
 * as plausible as can be.
 */
final class CallGraph {

  static final String ENTRY = "applyAsLong";
  private static final int LINES_PER_METHOD = 10;
  private static final int LAYERS = 8;

  /** For each method, its callees; -1 is the hub. */
  private final int[][] callees;

  /** The class whose methods work and live call the graph, and whose method hub it calls. */
  final String host;

  CallGraph(long seed, int width) {
    this(seed, width, CallGraphOracle.class.getName());
  }

  CallGraph(long seed, int width, String host) {
    this.host = host;
    SplittableRandom random = new SplittableRandom(seed);
    callees = new int[1 + width * LAYERS][];
    callees[0] = IntStream.range(0, 8).map(i -> 1 + random.nextInt(width)).toArray();
    for (int method = 1; method < callees.length; method++) {
      int nextLayer = 1 + ((method - 1) / width + 1) * width;
      callees[method] =
          IntStream.range(0, nextLayer < callees.length ? 4 : random.nextInt(2))
              .map(
                  i ->
                      nextLayer < callees.length && random.nextInt(12) > 0
                          ? nextLayer + random.nextInt(width)
                          : -1)
              .toArray();
    }
  }

  /**
   * The only method that can be called from a line: a bare name within the class, or the hub; null
   * for none.
   */
  String calleeAt(String caller, int line) {
    if (caller.equals(ENTRY)) {
      return "m0";
    }
    int method = Integer.parseInt(caller.substring(1));
    int call = line - LINES_PER_METHOD * method - 2;
    return call < 0 || call >= callees[method].length
        ? null
        : callees[method][call] < 0 ? hub() : "m" + callees[method][call];
  }

  String hub() {
    return host + ".hub";
  }

  java.util.function.LongUnaryOperator load(String name) throws ReflectiveOperationException {
    byte[] code = generate(name.replace('.', '/'));
    Class<?> type =
        new ClassLoader(CallGraph.class.getClassLoader()) {
          Class<?> define() {
            return defineClass(name, code, 0, code.length);
          }
        }.define();
    return (java.util.function.LongUnaryOperator) type.getConstructor().newInstance();
  }

  byte[] generate(String name) {
    ClassWriter type = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
    type.visit(
        Opcodes.V1_8,
        Opcodes.ACC_PUBLIC,
        name,
        null,
        "java/lang/Object",
        new String[] {"java/util/function/LongUnaryOperator"});
    MethodVisitor constructor = type.visitMethod(Opcodes.ACC_PUBLIC, "<init>", "()V", null, null);
    constructor.visitVarInsn(Opcodes.ALOAD, 0);
    constructor.visitMethodInsn(Opcodes.INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
    constructor.visitInsn(Opcodes.RETURN);
    constructor.visitMaxs(0, 0);
    MethodVisitor entry = type.visitMethod(Opcodes.ACC_PUBLIC, ENTRY, "(J)J", null, null);
    entry.visitVarInsn(Opcodes.LLOAD, 1);
    entry.visitMethodInsn(Opcodes.INVOKESTATIC, name, "m0", "(J)J", false);
    entry.visitInsn(Opcodes.LRETURN);
    entry.visitMaxs(0, 0);
    for (int method = 0; method < callees.length; method++) {
      generateMethod(
          type.visitMethod(Opcodes.ACC_STATIC, "m" + method, "(J)J", null, null), name, method);
    }
    return type.toByteArray();
  }

  /** x = x * k + 1; then for each callee, if a high bit of x is set, x ^= callee(x). */
  private void generateMethod(MethodVisitor code, String owner, int method) {
    line(code, LINES_PER_METHOD * method + 1);
    code.visitVarInsn(Opcodes.LLOAD, 0);
    code.visitLdcInsn(0x9E3779B97F4A7C15L + 2L * method);
    code.visitInsn(Opcodes.LMUL);
    code.visitInsn(Opcodes.LCONST_1);
    code.visitInsn(Opcodes.LADD);
    code.visitVarInsn(Opcodes.LSTORE, 0);
    for (int call = 0; call < callees[method].length; call++) {
      line(code, LINES_PER_METHOD * method + 2 + call);
      Label skip = new Label();
      code.visitVarInsn(Opcodes.LLOAD, 0);
      code.visitLdcInsn(1L << (40 + call));
      code.visitInsn(Opcodes.LAND);
      code.visitInsn(Opcodes.LCONST_0);
      code.visitInsn(Opcodes.LCMP);
      code.visitJumpInsn(Opcodes.IFEQ, skip);
      code.visitVarInsn(Opcodes.LLOAD, 0);
      code.visitInsn(Opcodes.DUP2);
      int callee = callees[method][call];
      code.visitMethodInsn(
          Opcodes.INVOKESTATIC,
          callee < 0 ? host.replace('.', '/') : owner,
          callee < 0 ? "hub" : "m" + callee,
          "(J)J",
          false);
      code.visitInsn(Opcodes.LXOR);
      code.visitVarInsn(Opcodes.LSTORE, 0);
      code.visitLabel(skip);
    }
    code.visitVarInsn(Opcodes.LLOAD, 0);
    code.visitInsn(Opcodes.LRETURN);
    code.visitMaxs(0, 0);
  }

  private static void line(MethodVisitor code, int line) {
    Label label = new Label();
    code.visitLabel(label);
    code.visitLineNumber(line, label);
  }
}
