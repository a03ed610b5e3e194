package io.stackweave.agent;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Installs span links at the last moment that OpenTelemetry allows: as the class that sets up
 * Context's storage is loaded. It changes no class. Installing from {@code premain} would start
 * java.util.logging before the application can choose its LogManager, and a service file would
 * break applications that have a storage provider of their own, or the API in a child loader.
 */
public final class FirstUseHook implements ClassFileTransformer {
  private static final String STORAGE_SETUP = "io/opentelemetry/context/LazyStorage";

  private final Instrumentation instrumentation;
  private final Supplier<ClassLoader> libraries;

  private FirstUseHook(Instrumentation instrumentation, Supplier<ClassLoader> libraries) {
    this.instrumentation = instrumentation;
    this.libraries = libraries;
  }

  /** Never throws. An application without the API is spared the transformer. */
  public static void watch(Instrumentation instrumentation, Supplier<ClassLoader> libraries) {
    try {
      // An interface with no code. To look for a resource would open every module of the JDK.
      Class.forName("io.opentelemetry.context.Scope", false, ClassLoader.getSystemClassLoader());
    } catch (ClassNotFoundException | LinkageError noApi) {
      return;
    }
    instrumentation.addTransformer(new FirstUseHook(instrumentation, libraries));
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    if (STORAGE_SETUP.equals(name) && ClassLoader.getSystemClassLoader().equals(loader)) {
      instrumentation.removeTransformer(this);
      try {
        installSpanLinks(libraries.get());
      } catch (ReflectiveOperationException e) {
        // The JVM drops what a transformer throws; the status will say that links came too late.
        throw new IllegalStateException(e);
      }
    }
    return null;
  }

  public static void installSpanLinks(ClassLoader libraries) throws ReflectiveOperationException {
    libraries.loadClass("io.stackweave.otel.SpanLinks").getMethod("install").invoke(null);
  }
}
