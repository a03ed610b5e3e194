package io.stackweave.internal.javathreads.own;

import io.stackweave.internal.probe.TrustedLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads private fields of the JDK and calls its private methods. Nothing is written. What this JDK
 * lacks is a {@link LinkageError} that names it.
 */
final class Internals {
  private static final MethodHandles.Lookup LOOKUP = lookup();
  private static final Class<?> UNSAFE_CLASS = type("jdk.internal.misc.Unsafe");
  private static final Object UNSAFE = staticField(UNSAFE_CLASS, "theUnsafe");
  private static final MethodHandle UNINITIALIZED = unsafe("shouldBeInitialized", Class.class);

  /** Apart, so that a JVM with no virtual threads does not pay for them. */
  private static final class Reads {
    static final MethodHandle OFFSET = unsafe("objectFieldOffset", Class.class, String.class);
    static final MethodHandle REFERENCE = unsafe("getReferenceVolatile", Object.class, long.class);
    static final MethodHandle INT = unsafe("getInt", Object.class, long.class);

    /** The public method copies only between arrays. */
    static final MethodHandle COPY =
        unsafe("copyMemory0", Object.class, long.class, Object.class, long.class, long.class);

    static final long FIRST_LONG =
        ((Number) staticField(UNSAFE_CLASS, "ARRAY_LONG_BASE_OFFSET")).longValue();
  }

  private Internals() {}

  /** It does not initialize the class. */
  static Class<?> type(String name) {
    try {
      return Class.forName(name, false, null);
    } catch (ClassNotFoundException e) {
      throw missing(name, e);
    }
  }

  static boolean isInitialized(Class<?> type) {
    try {
      return !(boolean) UNINITIALIZED.invokeExact(type);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static Object staticField(Class<?> type, String name) {
    try {
      MethodHandle getter = LOOKUP.unreflectGetter(type.getDeclaredField(name));
      return (Object) getter.asType(MethodType.genericMethodType(0)).invokeExact();
    } catch (ReflectiveOperationException e) {
      throw missing(type.getName() + "." + name, e);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /**
   * A method of no arguments but its receiver, or a static one of at most one, for {@link #call}.
   */
  static MethodHandle method(Class<?> type, String name, Class<?>... parameters) {
    Method method = declared(type, name, parameters);
    try {
      return erased(LOOKUP.unreflect(method));
    } catch (IllegalAccessException e) {
      throw missing(type.getName() + "." + name, e);
    }
  }

  static @Nullable Object call(MethodHandle method, @Nullable Object argument) {
    try {
      return (Object) method.invokeExact(argument);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static long offset(Class<?> type, String field) {
    try {
      return (long) Reads.OFFSET.invokeExact(type, field);
    } catch (InternalError e) {
      throw missing(type.getName() + "." + field, e);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** The caller knows that the object has such a field there, as with the next two. */
  static @Nullable Object reference(Object object, long offset) {
    try {
      return (Object) Reads.REFERENCE.invokeExact(object, offset);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static int int32(Object object, long offset) {
    try {
      return (int) Reads.INT.invokeExact(object, offset);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static void copyWords(Object object, long offset, long[] into, int from, int count) {
    long at =
        Reads.FIRST_LONG + (long) Long.BYTES * Objects.checkFromIndexSize(from, count, into.length);
    try {
      Reads.COPY.invokeExact(object, offset, (Object) into, at, (long) Long.BYTES * count);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private static MethodHandle erased(MethodHandle handle) {
    MethodHandle ofOne =
        handle.type().parameterCount() == 0
            ? MethodHandles.dropArguments(handle, 0, Object.class)
            : handle;
    return ofOne.asType(MethodType.genericMethodType(1));
  }

  private static MethodHandle unsafe(String name, Class<?>... parameters) {
    try {
      return LOOKUP.unreflect(declared(UNSAFE_CLASS, name, parameters)).bindTo(UNSAFE);
    } catch (IllegalAccessException e) {
      throw missing("Unsafe." + name, e);
    }
  }

  private static Method declared(Class<?> type, String name, Class<?>... parameters) {
    try {
      return type.getDeclaredMethod(name, parameters);
    } catch (NoSuchMethodException e) {
      throw missing(type.getName() + "." + name, e);
    }
  }

  private static MethodHandles.Lookup lookup() {
    try {
      return TrustedLookup.get();
    } catch (NoSuchFieldException e) {
      throw missing(String.valueOf(e.getMessage()), e);
    }
  }

  private static LinkageError missing(String member, Throwable cause) {
    return new LinkageError("this JDK has no " + member, cause);
  }

  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException unchecked
        ? unchecked
        : new IllegalStateException(thrown);
  }
}
