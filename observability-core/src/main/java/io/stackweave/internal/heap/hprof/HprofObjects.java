package io.stackweave.internal.heap.hprof;

import io.stackweave.internal.heap.graph.AddressTable;
import io.stackweave.internal.target.Unreadable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The classes of a heap dump, and the sizes and fields of its objects. */
final class HprofObjects {
  private static final int SAMPLED_OBJECTS = 20_000;

  /** More than the JVM ever adds to an object for its own fields, or as padding. */
  private static final int MOST_ADDED = 1024;

  private static final int CHAR = 5;

  final List<HprofClass> classes = new ArrayList<>();
  final ObjectLayout layout;
  private final HprofBytes in;
  private final HprofIndex index;
  private final AddressTable<HprofClass> byAddress = new AddressTable<>();
  private final AddressTable<Map<String, Long>> fieldOffsets = new AddressTable<>();
  private final long classBytes, classReferences;

  HprofObjects(HprofBytes in, HprofIndex index) {
    this.in = in;
    this.index = index;
    for (long place : index.classes) {
      try {
        HprofClass one = new HprofClass(in, index, place);
        classes.add(one);
        byAddress.put(one.address, one);
      } catch (Unreadable damaged) {
        // Its objects then cannot be read, and are counted as such.
      }
    }
    classes.forEach(one -> one.parent = one.superAddress == 0 ? null : at(one.superAddress));
    classes.forEach(HprofClass::sumUp);
    Optional<HprofClass> mirror =
        classes.stream().filter(one -> one.name.equals("java.lang.Class")).findFirst();
    // The JVM adds two pointers, two counts and three references to a class.
    classBytes = mirror.map(one -> one.numberBytes).orElse(0L) + 24;
    classReferences = mirror.map(one -> one.references).orElse(0L) + 3;
    layout = likeliestLayout();
    measureInstances();
  }

  @Nullable HprofClass at(long address) {
    return byAddress.get(address);
  }

  /** The class of the instance or array of objects at a place; null if the dump lacks it. */
  @Nullable HprofClass classOf(long place, int tag) {
    return at(in.id(place + in.idBytes + (tag == HprofIndex.INSTANCE ? 5 : 9)));
  }

  long length(long arrayPlace) {
    return in.u4(arrayPlace + in.idBytes + 5);
  }

  int elementType(long arrayPlace) {
    return in.u1(arrayPlace + in.idBytes + 9);
  }

  /** Where the fields of an instance begin, or the elements of an array of objects. */
  long content(long place) {
    return place + 2L * in.idBytes + 9;
  }

  /** In the JVM; 0 if it is not known. */
  long bytes(long place) {
    int tag = in.u1(place);
    HprofClass type = tag == HprofIndex.INSTANCE ? classOf(place, tag) : null;
    return type != null && type.bytes != 0 ? type.bytes : bytes(place, layout);
  }

  /** Where the value of an instance's field is. Throws {@link Unreadable} if it has none. */
  long field(long address, String name) {
    long place = placeOf(address);
    HprofClass type =
        in.u1(place) == HprofIndex.INSTANCE ? classOf(place, HprofIndex.INSTANCE) : null;
    if (type == null) {
      throw new Unreadable();
    }
    Map<String, Long> offsets = fieldOffsets.get(type.address);
    if (offsets == null) {
      offsets = type.fieldOffsets(index);
      fieldOffsets.put(type.address, offsets);
    }
    Long offset = offsets.get(name);
    if (offset == null) {
      throw new Unreadable();
    }
    return content(place) + offset;
  }

  /** Of a String, or of a char array. */
  String text(long address) {
    boolean isString = in.u1(placeOf(address)) == HprofIndex.INSTANCE;
    long array = placeOf(isString ? in.id(field(address, "value")) : address);
    Unreadable.within(in.u1(array), HprofIndex.PRIMITIVE_ARRAY, HprofIndex.PRIMITIVE_ARRAY);
    long first = array + in.idBytes + 10;
    if (elementType(array) == CHAR) {
      return new String(in.text(first, 2 * length(array)), StandardCharsets.UTF_16BE);
    }
    boolean latin1 = !isString || in.u1(field(address, "coder")) == 0;
    return new String(
        in.text(first, length(array)),
        latin1 ? StandardCharsets.ISO_8859_1 : StandardCharsets.UTF_16LE);
  }

  /** Throws {@link Unreadable} if there is no object at the address. */
  long placeOf(long address) {
    return index.place(Unreadable.within(index.find(address), 0, Integer.MAX_VALUE));
  }

  private long bytes(long place, ObjectLayout by) {
    int tag = in.u1(place);
    if (tag == HprofIndex.PRIMITIVE_ARRAY) {
      int type = elementType(place);
      return type == HprofBytes.OBJECT ? 0 : by.array(length(place), in.sizeOf(type));
    }
    if (tag == HprofIndex.OBJECT_ARRAY) {
      return by.array(length(place), by.reference());
    }
    HprofClass type = tag == HprofIndex.CLASS ? at(in.id(place + 1)) : classOf(place, tag);
    if (type == null || tag == HprofIndex.INSTANCE) {
      return type == null ? 0 : by.instance(type.numberBytes, type.references);
    }
    long[] statics = {classBytes};
    type.statics(
        (nameId, basic, at) ->
            statics[0] += basic == HprofBytes.OBJECT ? by.reference() : in.sizeOf(basic));
    return by.instance(statics[0], classReferences);
  }

  private ObjectLayout likeliestLayout() {
    List<ObjectLayout> candidates = ObjectLayout.candidates(in.idBytes);
    int[] votes = new int[candidates.size()];
    sample()
        .filter(entry -> in.u1(index.place(entry)) != HprofIndex.CLASS)
        .forEach(
            entry -> {
              for (int at = 0; at < votes.length; at++) {
                votes[at] += bytes(index.place(entry), candidates.get(at)) == gap(entry) ? 1 : 0;
              }
            });
    int best = 0;
    for (int at = 1; at < votes.length; at++) {
      best = votes[at] > votes[best] ? at : best;
    }
    return candidates.get(best);
  }

  /** Padding and the JVM's own fields show as a gap that most of a class's objects have. */
  private void measureInstances() {
    Map<HprofClass, List<Long>> gaps = new HashMap<>();
    sample()
        .filter(entry -> in.u1(index.place(entry)) == HprofIndex.INSTANCE && gap(entry) > 0)
        .forEach(
            entry -> {
              HprofClass type = classOf(index.place(entry), HprofIndex.INSTANCE);
              if (type != null) {
                gaps.computeIfAbsent(type, first -> new ArrayList<>()).add(gap(entry));
              }
            });
    boolean inOrder = sample().filter(entry -> gap(entry) < 0).count() < sample().count() / 100;
    for (HprofClass type : classes) {
      type.bytes = layout.instance(type.numberBytes, type.references);
      List<Long> seen = inOrder ? gaps.getOrDefault(type, List.of()) : List.of();
      long least = seen.stream().min(Long::compare).orElse(0L);
      // A dump of live objects may have a dead one of the same size after each. That is larger.
      boolean padded = least > type.bytes && (least - type.bytes < 16 || isJdks(type));
      if (padded && least <= type.bytes + MOST_ADDED && Collections.frequency(seen, least) >= 3) {
        type.bytes = least & -Long.BYTES;
      }
    }
  }

  /** The JVM adds fields, or room against false sharing, only to these. */
  private static boolean isJdks(HprofClass type) {
    return type.lineage().stream()
        .anyMatch(
            one ->
                one.name.matches(
                    "java\\.lang\\.(Thread|invoke\\.\\w+Name)|java\\.util\\.concurrent\\..*Cell"));
  }

  private IntStream sample() {
    int stride = index.objectCount / SAMPLED_OBJECTS | 1;
    return IntStream.range(0, Math.max(0, index.objectCount - 1) / stride).map(at -> at * stride);
  }

  private long gap(int entry) {
    return index.address(entry + 1) - index.address(entry);
  }
}
