import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.function.LongUnaryOperator;

/**
 * Runs copies of a generated call graph under deoptimization and class unloading, in Java 8. Each
 * copy has a thread of its own that is named after it, so a sample says which class was running.
 */
public final class GraphHost {
  private static final MutableCallSite SWITCH =
      new MutableCallSite(MethodHandles.constant(long.class, 0L));
  private static final MethodHandle SWITCHED = SWITCH.dynamicInvoker();
  private static final LongUnaryOperator[] RECEIVERS = {
    x -> x + 1, x -> x * 3, x -> x >>> 1, x -> ~x
  };
  private static volatile int receiverMask;
  private static volatile long sink;

  public static long hub(long x) throws Throwable {
    return RECEIVERS[(int) (x >>> 50) & receiverMask].applyAsLong(x)
        + (long) SWITCHED.invokeExact();
  }

  /** The second argument is the class file of generated.C0000000. */
  public static void main(String[] arguments) throws Exception {
    System.load(arguments[0]);
    String template =
        new String(Files.readAllBytes(Paths.get(arguments[1])), StandardCharsets.ISO_8859_1);
    System.out.println("READY");
    for (long number = 1; ; number++) {
      String name = String.format("C%07d", number);
      byte[] bytes = template.replace("C0000000", name).getBytes(StandardCharsets.ISO_8859_1);
      LongUnaryOperator code =
          (LongUnaryOperator) new Loader().define(bytes).getConstructor().newInstance();
      long life = number % 4 == 0 ? 600_000_000 : 60_000_000;
      Thread worker = new Thread(() -> work(code, life), "generated." + name);
      worker.start();
      for (worker.join(30); worker.isAlive(); worker.join(number % 8 == 0 ? 250 : 30)) {
        receiverMask = (receiverMask + 1) % RECEIVERS.length;
        SWITCH.setTarget(MethodHandles.constant(long.class, sink));
      }
      System.gc();
    }
  }

  private static void work(LongUnaryOperator code, long life) {
    live(code, life);
  }

  private static void live(LongUnaryOperator code, long life) {
    for (long end = System.nanoTime() + life, x = 0; System.nanoTime() < end; x++) {
      sink = code.applyAsLong(x + sink);
    }
  }

  private static final class Loader extends ClassLoader {
    Class<?> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }
  }
}
