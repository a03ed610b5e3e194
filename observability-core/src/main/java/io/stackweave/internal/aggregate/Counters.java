package io.stackweave.internal.aggregate;

import io.stackweave.internal.walker.stack.Gap;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Totals since Stackweave was opened. The walker's thread writes them, and any thread reads. */
public final class Counters {
  public enum Loss {
    /** Weight was still waiting for a stack when its thread or its capture ended. */
    UNSAMPLED,
    MEMORY
  }

  private final AtomicLong taken = new AtomicLong();
  private final Map<Loss, AtomicLong> lost = zeroes(Loss.class);
  private final Map<Gap, AtomicLong> incomplete = zeroes(Gap.class);

  void count(@Nullable Gap gap) {
    taken.incrementAndGet();
    if (gap != null) {
      Objects.requireNonNull(incomplete.get(gap)).incrementAndGet();
    }
  }

  void lose(long weight, Loss reason) {
    Objects.requireNonNull(lost.get(reason)).addAndGet(weight);
  }

  public long taken() {
    return taken.get();
  }

  public Map<String, Long> lostByReason() {
    return byName(lost, reason -> reason.name().toLowerCase(Locale.ROOT));
  }

  public Map<String, Long> incompleteByReason() {
    return byName(incomplete, Gap::reason);
  }

  private static <T extends Enum<T>> Map<T, AtomicLong> zeroes(Class<T> type) {
    Map<T, AtomicLong> counts = new EnumMap<>(type);
    for (T key : type.getEnumConstants()) {
      counts.put(key, new AtomicLong());
    }
    return counts;
  }

  private static <T> Map<String, Long> byName(Map<T, AtomicLong> counts, Function<T, String> name) {
    Map<String, Long> named = new TreeMap<>();
    counts.forEach((key, count) -> named.put(name.apply(key), count.get()));
    return named;
  }
}
