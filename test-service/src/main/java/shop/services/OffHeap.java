package shop.services;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;

/** The JDK's unchecked access to {@code malloc}, as off-heap stores use it. */
public final class OffHeap {
  public static final MethodHandle ALLOCATE = find("allocateMemory", long.class);
  public static final MethodHandle FILL = find("setMemory", long.class, long.class, byte.class);
  public static final MethodHandle PUT = find("putLong", long.class, long.class);
  public static final MethodHandle FREE = find("freeMemory", long.class);

  private OffHeap() {}

  private static MethodHandle find(String name, Class<?>... parameters) {
    try {
      Class<?> unsafe = Class.forName("sun.misc.Unsafe");
      Field instance = unsafe.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      return MethodHandles.lookup()
          .unreflect(unsafe.getMethod(name, parameters))
          .bindTo(instance.get(null));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
