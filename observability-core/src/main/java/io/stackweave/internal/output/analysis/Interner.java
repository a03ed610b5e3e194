package io.stackweave.internal.output.analysis;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Numbers distinct values in the order of their first use. */
public final class Interner<T> {
  private final List<T> values = new ArrayList<>();
  private final Map<T, Integer> ids = new HashMap<>();

  public int idOf(T value) {
    Integer id = ids.get(value);
    if (id == null) {
      id = values.size();
      ids.put(value, id);
      values.add(value);
    }
    return id;
  }

  public List<T> values() {
    return values;
  }
}
