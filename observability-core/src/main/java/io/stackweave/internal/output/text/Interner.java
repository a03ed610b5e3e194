package io.stackweave.internal.output.text;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Numbers distinct values in the order of their first use. */
public final class Interner<T> {
  private final List<T> values = new ArrayList<>();
  private final Map<T, Integer> ids = new HashMap<>();

  public int idOf(T value) {
    return ids.computeIfAbsent(
        value,
        added -> {
          values.add(added);
          return values.size() - 1;
        });
  }

  public List<T> values() {
    return values;
  }
}
