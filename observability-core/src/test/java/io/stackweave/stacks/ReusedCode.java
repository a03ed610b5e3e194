package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Stackweave;
import io.stackweave.Ways;
import io.stackweave.walker.FrameWalker;
import io.stackweave.walker.ThreadContext;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongUnaryOperator;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/** Walks copies whose compiled methods have been freed, and whose places adapters have taken. */
public final class ReusedCode {
  private static volatile long sink;
  private static WeakReference<Class<?>> type;

  private ReusedCode() {}

  public static void main(String[] arguments) throws Exception {
    try (Stackweave stackweave = Ways.open("symbols.path", arguments[0])) {
      List<ThreadContext> contexts = sampleCodeThatGoes(stackweave);
      // A compilation that is under way keeps the class, and its code goes some cycles later.
      for (int cycles = 0; cycles < 10; cycles += type.get() == null ? 1 : 0) {
        System.gc();
        Thread.sleep(100);
      }
      makeAdapters();
      List<String> names = new ArrayList<>();
      try (FrameWalker walker = FrameWalker.open()) {
        for (ThreadContext context : contexts) {
          walker.iteratePhysicalFrames(
              context,
              frame -> {
                frame.sourceFrames().forEach(source -> names.add(source.name()));
                return 0;
              });
        }
      }
      assertThat(names)
          .contains("[gap: code unloaded]")
          .noneMatch(name -> name.matches(".*(adapters|_buffer|CodeBuffer)"));
    }
  }

  private static List<ThreadContext> sampleCodeThatGoes(Stackweave stackweave) throws Exception {
    LongUnaryOperator code = new CallGraph(2, 60).load("generated.Gone");
    type = new WeakReference<>(code.getClass());
    AtomicBoolean done = new AtomicBoolean();
    Thread worker =
        Stacks.start(
            "worker",
            () -> {
              for (long x = 0; !done.get(); x++) {
                sink = code.applyAsLong(x + sink);
              }
            });
    Thread.sleep(1_000);
    List<ThreadContext> contexts = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      contexts.add(stackweave.threadContext(worker));
      Thread.sleep(2);
    }
    done.set(true);
    worker.join();
    return contexts;
  }

  /** The VM makes one for each new pattern of arguments, as it links a class. */
  private static void makeAdapters() throws ReflectiveOperationException {
    ClassWriter patterns = new ClassWriter(0);
    patterns.visit(
        Opcodes.V1_8, 0, "io/stackweave/stacks/Patterns", null, "java/lang/Object", null);
    for (int pattern = 0; pattern < 3_000; pattern++) {
      String kinds = Integer.toString(pattern, 3).replace('0', 'I').replace('1', 'J');
      String descriptor = "(" + kinds.replace('2', 'D') + ")V";
      patterns.visitMethod(Opcodes.ACC_NATIVE | Opcodes.ACC_STATIC, "m", descriptor, null, null);
    }
    MethodHandles.lookup()
        .ensureInitialized(MethodHandles.lookup().defineClass(patterns.toByteArray()));
  }
}
