package io.stackweave.jmx.internal.meters;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.step.StepFunctionCounter;
import io.micrometer.core.instrument.step.StepFunctionTimer;
import io.micrometer.core.instrument.step.StepTuple2;
import io.micrometer.core.instrument.step.StepValue;
import io.stackweave.jmx.internal.meters.Figures.Kind;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/**
 * Knows the meters of registries that count by steps, as those that push do. Micrometer has no
 * public way to tell one, or the length of its step, so this reads their fields, and writes none.
 */
final class StepMeters {
  private static final String COMPOSITE = "io.micrometer.core.instrument.composite.";

  private static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          List<Field> fields = new ArrayList<>();
          for (Class<?> one = type; one != null; one = one.getSuperclass()) {
            fields.addAll(List.of(one.getDeclaredFields()));
          }
          return fields;
        }
      };

  /** How a meter divides time. */
  record Steps(Clock clock, long millis) {
    long current() {
      return clock.wallTime() / millis;
    }
  }

  private StepMeters() {}

  /**
   * A composite meter reads whichever of its parts comes first. This is one that counts all along,
   * if there is any. Another meter stands for itself.
   */
  static Meter behind(Meter meter) {
    Meter found = meter;
    if (meter.getClass().getName().startsWith(COMPOSITE) && has(meter, "children")) {
      for (Object part : ((Map<?, ?>) field(meter, "children")).values()) {
        Meter next = behind((Meter) part);
        // A registry that denies a meter has one that does nothing.
        boolean counts = !next.getClass().getSimpleName().startsWith("Noop");
        if (counts && steps(next).isEmpty()) {
          return next;
        }
        found = counts ? next : found;
      }
    }
    return found;
  }

  static Optional<Steps> steps(Meter meter) {
    for (Field field : FIELDS.get(meter.getClass())) {
      Class<?> type = field.getType();
      if (StepValue.class.isAssignableFrom(type) || StepTuple2.class.isAssignableFrom(type)) {
        Object value = read(meter, field);
        return Optional.of(
            new Steps((Clock) field(value, "clock"), (Long) field(value, "stepMillis")));
      }
    }
    return Optional.empty();
  }

  /**
   * Reading one of these moves its function's growth into the current step, with no lock, so beside
   * the registry's own reading it could be counted twice. Its functions are asked instead.
   */
  @SuppressWarnings("unchecked") // They take the object that the meter refers to.
  static Optional<Figures> fromFunctions(Meter meter) {
    if (meter instanceof StepFunctionCounter) {
      Object counted = ((Reference<?>) field(meter, "ref")).get();
      var count = (ToDoubleFunction<Object>) field(meter, "f");
      return Optional.of(
          Figures.ofEvents(
              Kind.COUNTER, counted == null ? Double.NaN : count.applyAsDouble(counted), 0, 0));
    }
    if (meter instanceof StepFunctionTimer) {
      Object timed = ((Reference<?>) field(meter, "ref")).get();
      var count = (ToLongFunction<Object>) field(meter, "countFunction");
      var total = (ToDoubleFunction<Object>) field(meter, "totalTimeFunction");
      double unit = ((TimeUnit) field(meter, "totalTimeFunctionUnit")).toNanos(1) / 1e9;
      return Optional.of(
          Figures.ofEvents(
              Kind.FUNCTION_TIMER,
              timed == null ? Double.NaN : (double) count.applyAsLong(timed),
              timed == null ? Double.NaN : unit * total.applyAsDouble(timed),
              0));
    }
    return Optional.empty();
  }

  private static boolean has(Object object, String name) {
    return FIELDS.get(object.getClass()).stream().anyMatch(field -> field.getName().equals(name));
  }

  private static Object field(Object object, String name) {
    for (Field field : FIELDS.get(object.getClass())) {
      if (field.getName().equals(name)) {
        return read(object, field);
      }
    }
    throw unknown(object, new NoSuchFieldException(name));
  }

  private static Object read(Object object, Field field) {
    try {
      field.setAccessible(true);
      return field.get(object);
    } catch (IllegalAccessException | RuntimeException closed) {
      throw unknown(object, closed);
    }
  }

  private static IllegalStateException unknown(Object object, Exception cause) {
    return new IllegalStateException(
        "this Micrometer's "
            + object.getClass().getSimpleName()
            + " cannot be read ("
            + cause
            + "); give Stackweave a SimpleMeterRegistry that has the same meters",
        cause);
  }
}
