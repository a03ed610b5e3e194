package shop.office;

import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import shop.services.Budget;

/** Gives each template a class loader of its own, and never lets go of one. */
public final class Templates {
  private static final Budget BUDGET = new Budget(20_000);
  private static final Queue<Object> COMPILED = new ConcurrentLinkedQueue<>();

  static {
    for (int i = 0; i < 300; i++) {
      compile();
    }
  }

  private Templates() {}

  public static int compile() {
    for (int part = 0; part < 4 && BUDGET.allows(); part++) {
      ClassLoader loader = new URLClassLoader(new URL[0], Templates.class.getClassLoader());
      COMPILED.add(
          Proxy.newProxyInstance(
              loader, new Class<?>[] {CharSequence.class}, (self, method, arguments) -> 0));
    }
    return COMPILED.size();
  }
}
