package io.stackweave.otel.internal.spans;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The resource of the application's SDK. An SDK does not show its resource, but each of its spans
 * does. The application's thread only leaves a span here; the exporter's thread reads it, by
 * reflection, as the SDK may be of any version and in any class loader.
 */
public final class ApplicationResource {
  private static volatile boolean unknown = true;
  private static volatile @Nullable Object span;
  private static volatile @Nullable Map<String, Object> attributes;

  private ApplicationResource() {}

  public static boolean unknown() {
    return unknown;
  }

  public static void learnFromSpan(Object recordingSpan) {
    span = recordingSpan;
    unknown = false;
  }

  /** Takes the resource of an {@code AutoConfiguredOpenTelemetrySdk}, ahead of its first span. */
  public static void learnFromSdk(Object sdk) {
    attributes = read(sdk, "getResource", "getAttributes", "asMap");
    unknown = attributes == null;
  }

  public static Optional<Map<String, Object>> attributes() {
    Object witness = span;
    if (witness != null) {
      attributes = read(witness, "toSpanData", "getResource", "getAttributes", "asMap");
      span = null;
    }
    return Optional.ofNullable(attributes);
  }

  private static @Nullable Map<String, Object> read(Object start, String... getters) {
    try {
      Object value = start;
      for (String getter : getters) {
        value = call(value, getter);
      }
      Map<String, Object> byName = new HashMap<>();
      for (Map.Entry<?, ?> attribute : ((Map<?, ?>) value).entrySet()) {
        byName.put((String) call(attribute.getKey(), "getKey"), attribute.getValue());
      }
      return Map.copyOf(byName);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError notTheSdk) {
      return null;
    }
  }

  private static Object call(Object target, String getter) throws ReflectiveOperationException {
    Method method;
    try {
      method = target.getClass().getMethod(getter);
    } catch (NoSuchMethodException notPublic) {
      method = target.getClass().getDeclaredMethod(getter);
    }
    method.setAccessible(true);
    return method.invoke(target);
  }
}
