package io.stackweave.safety;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Stackweave;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Runs all the checks of a class in one child JVM, and reports each as a test of its own. */
final class Checks {
  private Checks() {}

  static Stream<DynamicTest> in(Jdk jdk, Class<?> checks, String... flags) {
    return of(command(jdk, checks, flags).start(), checks);
  }

  static Command command(Jdk jdk, Class<?> checks, String... flags) {
    List<String> all = new ArrayList<>(List.of("-Dfixtures=" + Natives.buildAll(), "-Xmx512m"));
    all.addAll(List.of(flags));
    return jdk.main(all, Checks.class, checks.getName());
  }

  static Stream<DynamicTest> of(Child started, Class<?> checks) {
    try (Child child = started) {
      String out = child.awaitSuccess();
      System.out.print(out);
      return methods(checks).stream()
          .map(Method::getName)
          .map(
              name ->
                  DynamicTest.dynamicTest(
                      name, () -> assertThat(out).contains("passed " + name + " ")));
    }
  }

  /** Takes the class's name and, to run only some of its checks, their names. */
  public static void main(String[] arguments) throws ReflectiveOperationException {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, thrown) -> {
          thrown.printStackTrace();
          Runtime.getRuntime().halt(1);
        });
    Natives.load();
    Stackweave shared = null;
    for (Method check : methods(Class.forName(arguments[0]))) {
      if (arguments.length > 1 && !List.of(arguments).contains(check.getName())) {
        continue;
      }
      if (check.getParameterCount() == 1 && shared == null) {
        shared = Stackweave.open();
      }
      long start = System.nanoTime();
      try {
        check.invoke(null, check.getParameterCount() == 1 ? new Object[] {shared} : new Object[0]);
        System.out.printf(
            "passed %s in %d ms%n", check.getName(), (System.nanoTime() - start) / 1_000_000);
      } catch (InvocationTargetException e) {
        System.out.println("FAILED " + check.getName());
        e.getCause().printStackTrace(System.out);
      }
      Scenes.endThreads();
    }
    // A thread may be holding the loader's lock, which an orderly exit needs.
    Natives.exitAtOnce();
  }

  private static List<Method> methods(Class<?> checks) {
    return Stream.of(checks.getDeclaredMethods())
        .filter(method -> method.isAnnotationPresent(Check.class))
        .sorted(
            Comparator.comparingInt((Method method) -> method.getAnnotation(Check.class).order())
                .thenComparing(Method::getName))
        .toList();
  }
}
