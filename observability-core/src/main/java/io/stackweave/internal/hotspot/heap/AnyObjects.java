package io.stackweave.internal.hotspot.heap;

import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads objects of any class, also a library's, by the names of their fields. Each method throws
 * {@link Unreadable} if an object is not what it should be. It remembers classes by address, and
 * they may be unloaded, so one serves for one look at the heap.
 */
public final class AnyObjects {
  private final JavaHeap heap;
  private final Memory memory;
  private final Map<Long, Shape> shapes = new HashMap<>();

  /**
   * What the objects of one class have in common.
   *
   * @param classNames its own, and then its superclasses'
   * @param fields the instance fields, its own first
   */
  public record Shape(List<String> classNames, List<DeclaredField> fields) {}

  public AnyObjects(JavaHeap heap, Memory memory) {
    this.heap = heap;
    this.memory = memory;
  }

  public Shape shape(long object) {
    return shapes.computeIfAbsent(heap.klass(object), this::read);
  }

  /** Whether it is of this class or a subclass. 0, which stands for null, is of none. */
  public boolean isA(long object, String className) {
    return object != 0 && shape(object).classNames().contains(className);
  }

  public boolean has(long object, String field) {
    return shape(object).fields().stream().anyMatch(one -> one.name().equals(field));
  }

  /** The object at the end of a path of fields; 0 if there is a null on the way. */
  public long follow(long object, String... path) {
    long reached = object;
    for (int step = 0; step < path.length && reached != 0; step++) {
      DeclaredField field = field(reached, path[step]);
      if (!field.isReference()) {
        throw new Unreadable();
      }
      reached = heap.reference(reached + field.offset());
    }
    return reached;
  }

  /** The value of a field that holds a whole number or a boolean. */
  public long number(long object, String name) {
    DeclaredField field = field(object, name);
    long at = object + field.offset();
    return switch (field.descriptor()) {
      case "J" -> memory.word(at);
      case "I" -> memory.i32(at);
      case "S" -> (short) memory.u16(at);
      case "C" -> memory.u16(at);
      case "B", "Z" -> (byte) memory.u8(at);
      default -> throw new Unreadable();
    };
  }

  /** Its own class's comes before one of the same name in a superclass. */
  public DeclaredField field(long object, String name) {
    for (DeclaredField field : shape(object).fields()) {
      if (field.name().equals(name)) {
        return field;
      }
    }
    throw new Unreadable();
  }

  private Shape read(long klass) {
    List<String> names = new ArrayList<>();
    List<DeclaredField> fields = new ArrayList<>();
    for (long at = klass; at != 0; at = heap.superclassOf(at)) {
      Unreadable.within(names.size(), 0, JavaHeap.MAX_SUPERCLASSES);
      names.add(heap.nameOf(at));
      heap.fieldsOf(at).stream().filter(field -> !field.isStatic()).forEach(fields::add);
    }
    Unreadable.within(names.size(), 1, Integer.MAX_VALUE);
    return new Shape(names, fields);
  }
}
