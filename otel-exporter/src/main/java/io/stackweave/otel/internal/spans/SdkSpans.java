package io.stackweave.otel.internal.spans;

import io.stackweave.internal.bridge.RootSpanWatch;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads what the API does not tell of a span. It uses reflection, as the SDK may be of any version
 * and in any class loader. A span that is not recorded has no name.
 */
public final class SdkSpans implements RootSpanWatch.Spans {
  private record Getter(Class<?> type, String name) {}

  private final Function<Object, String> traceIds;
  private final Map<Getter, Optional<Method>> getters = new HashMap<>();

  public SdkSpans(Function<Object, String> traceIds) {
    this.traceIds = traceIds;
  }

  @Override
  public String traceId(Object span) {
    return traceIds.apply(span);
  }

  @Override
  public boolean isNamedRoot(Object span) {
    Object parent = get(span, "getParentSpanContext");
    return parent != null && (!isTrue(get(parent, "isValid")) || isTrue(get(parent, "isRemote")));
  }

  @Override
  public @Nullable String finalName(Object span) {
    return isTrue(get(span, "hasEnded")) && get(span, "getName") instanceof String name
        ? name
        : null;
  }

  private static boolean isTrue(@Nullable Object answer) {
    return answer instanceof Boolean flag && flag;
  }

  private @Nullable Object get(Object target, String name) {
    Optional<Method> getter =
        getters.computeIfAbsent(new Getter(target.getClass(), name), SdkSpans::find);
    try {
      return getter.isPresent() ? getter.get().invoke(target) : null;
    } catch (ReflectiveOperationException | RuntimeException notTheSdk) {
      return null;
    }
  }

  private static Optional<Method> find(Getter getter) {
    try {
      Method method = getter.type.getMethod(getter.name);
      return method.trySetAccessible() ? Optional.of(method) : Optional.empty();
    } catch (NoSuchMethodException | SecurityException absent) {
      return Optional.empty();
    }
  }
}
