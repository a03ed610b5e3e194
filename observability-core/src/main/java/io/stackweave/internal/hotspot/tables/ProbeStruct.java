package io.stackweave.internal.hotspot.tables;

import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The values for one of the structures in the probe's layouts.h, by the names of its fields. */
public final class ProbeStruct {
  private final String name;
  private final Map<String, long[]> fields = new LinkedHashMap<>();

  public ProbeStruct(String name) {
    this.name = name;
  }

  public String name() {
    return name;
  }

  /** An array takes several values. */
  public ProbeStruct put(String field, long... values) {
    fields.put(field, values);
    return this;
  }

  public int wordCount() {
    int count = 0;
    for (long[] values : fields.values()) {
      count += values.length;
    }
    return count;
  }

  /**
   * Lays it out as the probe declares it.
   *
   * @param declared as in {@code first, second[COUNT], third}
   * @throws IllegalStateException unless both sides have the same fields
   */
  public long[] toWords(String declared) {
    List<String> order = new ArrayList<>();
    for (String field : declared.split(",", -1)) {
      int bracket = field.indexOf('[');
      order.add((bracket < 0 ? field : field.substring(0, bracket)).strip());
    }
    if (order.size() != fields.size() || !fields.keySet().containsAll(order)) {
      throw new IllegalStateException(
          "The probe's "
              + name
              + " has the fields "
              + order
              + ", and this Stackweave gives "
              + fields.keySet()
              + ". Use one release of Stackweave in a process, and extract native-dir again after"
              + " an upgrade.");
    }
    LongBuffer words = LongBuffer.allocate(wordCount());
    for (String field : order) {
      words.put(Objects.requireNonNull(fields.get(field)));
    }
    return words.array();
  }
}
