package shop.depot;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import shop.services.Budget;

/** Loads a courier's library anew for each label, and keeps each in a registry. */
public final class Couriers {
  private static final URL[] LIBRARY = {
    Cache.class.getProtectionDomain().getCodeSource().getLocation()
  };
  private static final Budget BUDGET = new Budget(1_500);
  private static final Queue<Object> REGISTRY = new ConcurrentLinkedQueue<>();

  private Couriers() {}

  public static int load() throws ReflectiveOperationException {
    if (BUDGET.allows()) {
      Class<?> builders =
          new URLClassLoader(LIBRARY, ClassLoader.getPlatformClassLoader())
              .loadClass(Caffeine.class.getName());
      REGISTRY.add(builders.getMethod("newBuilder").invoke(null));
    }
    return REGISTRY.size();
  }
}
