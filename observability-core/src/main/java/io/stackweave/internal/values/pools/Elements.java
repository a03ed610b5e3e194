package io.stackweave.internal.values.pools;

import io.stackweave.internal.hotspot.heap.AnyObjects;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.values.frames.Fields;
import java.util.ArrayList;
import java.util.List;

/** Lists what is in the collections that pools keep their members in; of a map, the values. */
final class Elements {
  private static final String CONCURRENT = "java.util.concurrent.";
  private static final int MOST = 1 << 15;

  private Elements() {}

  /** Throws {@link Unreadable} for any other collection, and for one that is being rebuilt. */
  static List<Long> of(Fields fields, long collection) {
    AnyObjects objects = fields.objects();
    if (objects.isA(collection, CONCURRENT + "CopyOnWriteArrayList")) {
      return ofArray(fields, objects.follow(collection, "array"));
    }
    if (objects.isA(collection, CONCURRENT + "ArrayBlockingQueue")) {
      return ofArray(fields, objects.follow(collection, "items"));
    }
    List<Long> elements = new ArrayList<>();
    if (objects.isA(collection, CONCURRENT + "LinkedBlockingQueue")) {
      addChain(objects, objects.follow(collection, "head", "next"), "item", elements);
    } else if (objects.isA(collection, CONCURRENT + "ConcurrentHashMap")) {
      for (long bin : ofArray(fields, objects.follow(collection, "table"))) {
        if (objects.has(bin, "nextTable")) {
          throw new Unreadable();
        }
        long first = objects.has(bin, "first") ? objects.follow(bin, "first") : bin;
        addChain(objects, first, "val", elements);
      }
    } else {
      throw new Unreadable();
    }
    elements.removeIf(element -> element == 0);
    return elements;
  }

  /** Without its nulls. */
  static List<Long> ofArray(Fields fields, long array) {
    List<Long> elements = new ArrayList<>();
    int length = array == 0 ? 0 : Unreadable.within(fields.heap().length(array), 0, 2L * MOST);
    for (int i = 0; i < length; i++) {
      long element = fields.heap().element(array, i);
      if (element != 0) {
        elements.add(element);
      }
    }
    return elements;
  }

  private static void addChain(AnyObjects objects, long first, String field, List<Long> elements) {
    for (long node = first; node != 0; node = objects.follow(node, "next")) {
      Unreadable.within(elements.size(), 0, MOST);
      elements.add(objects.follow(node, field));
    }
  }
}
