package io.stackweave.internal.definitions.vitals;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A JVM's vital signs during a capture. They are the whole process's, whatever threads the capture
 * shows. A dump has one value of each counter, and a mark only for a pause that is under way.
 *
 * @param marks in order of their starts
 * @param counters only those that the JVM and its host have
 */
public record Vitals(List<Mark> marks, Map<Counter, Series> counters) {
  public static final Vitals NONE = new Vitals(List.of(), Map.of());

  public Vitals {
    marks = marks.stream().sorted(Comparator.comparingLong(Mark::startNanos)).toList();
    Map<Counter, Series> ordered = new EnumMap<>(Counter.class);
    ordered.putAll(counters);
    counters = Collections.unmodifiableMap(ordered);
  }

  public boolean isEmpty() {
    return marks.isEmpty() && counters.isEmpty();
  }

  public @Nullable Series series(Counter counter) {
    return counters.get(counter);
  }

  public Vitals without(Counter counter) {
    Map<Counter, Series> others = new HashMap<>(counters);
    others.remove(counter);
    return new Vitals(marks, others);
  }

  /** The latest value. */
  public OptionalLong last(Counter counter) {
    Series series = counters.get(counter);
    return series == null ? OptionalLong.empty() : OptionalLong.of(series.last());
  }

  /** How much it grew during the capture; empty unless it was read at least twice. */
  public OptionalLong increase(Counter counter) {
    Series series = counters.get(counter);
    return series == null || series.size() < 2
        ? OptionalLong.empty()
        : OptionalLong.of(series.increase());
  }

  public List<Mark> marks(Mark.Kind kind) {
    return marks.stream().filter(mark -> mark.kind() == kind).toList();
  }

  /** How long the marks of a kind lasted together. */
  public long nanos(Mark.Kind kind) {
    return marks(kind).stream().mapToLong(Mark::durationNanos).sum();
  }

  /** The part from one time since the epoch to another. */
  public Vitals between(long fromNanos, long toNanos) {
    Builder part = new Builder();
    for (Mark mark : marks) {
      Mark inside = mark.between(fromNanos, toNanos);
      if (inside != null) {
        part.mark(inside);
      }
    }
    counters.forEach(
        (counter, series) -> {
          Series inside = series.between(fromNanos, toNanos);
          if (inside != null) {
            part.add(counter, inside);
          }
        });
    return part.build();
  }

  /** About how much heap it takes. */
  public long bytes() {
    return 64L * marks.size()
        + counters.values().stream().mapToLong(s -> 64 + 16L * s.size()).sum();
  }

  /** Stays small however long it is fed: values are thinned out, and short marks summed. */
  public static final class Builder {
    /** A mark of this length is summed with others only when there are too many even of those. */
    private static final long LONG_NANOS = 50_000_000;

    static final int MAX_MARKS = 8192;

    private final Map<Counter, Series.Builder> counters = new EnumMap<>(Counter.class);
    private List<Mark> marks = new ArrayList<>();

    public Builder mark(Mark mark) {
      if (marks.size() == MAX_MARKS) {
        sumPairs(LONG_NANOS);
        for (long below = 2 * LONG_NANOS; marks.size() > MAX_MARKS * 3 / 4; ) {
          sumPairs(below);
          below = below > Long.MAX_VALUE / 2 ? Long.MAX_VALUE : 2 * below;
        }
      }
      marks.add(mark);
      return this;
    }

    /** The values of one counter come in order of time. */
    public Builder add(Counter counter, long timeNanos, long value) {
      counters.computeIfAbsent(counter, unused -> new Series.Builder()).add(timeNanos, value);
      return this;
    }

    /** Appends those of a later time. */
    public Builder add(Vitals later) {
      later.marks.forEach(this::mark);
      later.counters.forEach(this::add);
      return this;
    }

    private void add(Counter counter, Series series) {
      for (int i = 0; i < series.size(); i++) {
        add(counter, series.timeNanos(i), series.value(i));
      }
    }

    private void sumPairs(long belowNanos) {
      List<Mark> fewer = new ArrayList<>();
      Map<Mark.Kind, Mark> waiting = new EnumMap<>(Mark.Kind.class);
      marks.sort(Comparator.comparingLong(Mark::startNanos));
      for (Mark mark : marks) {
        if (mark.count() <= 1
            && mark.durationNanos() >= belowNanos
            && belowNanos < Long.MAX_VALUE) {
          fewer.add(mark);
        } else if (waiting.putIfAbsent(mark.kind(), mark) != null) {
          fewer.add(waiting.remove(mark.kind()).plus(mark));
        }
      }
      fewer.addAll(waiting.values());
      marks = fewer;
    }

    public Vitals build() {
      Map<Counter, Series> built = new EnumMap<>(Counter.class);
      counters.forEach((counter, series) -> built.put(counter, series.build()));
      return new Vitals(marks, built);
    }
  }
}
