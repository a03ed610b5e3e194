package io.stackweave.internal.values.text;

import io.stackweave.internal.hotspot.heap.AnyObjects.Shape;
import io.stackweave.internal.hotspot.heap.DeclaredField;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.values.frames.Fields;
import io.stackweave.internal.values.frames.HeapLook;
import io.stackweave.internal.values.text.Shown.Parts;
import io.stackweave.internal.values.text.Shown.Secret;
import io.stackweave.internal.values.text.Shown.Text;
import io.stackweave.internal.values.text.Shown.Word;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads what is shown of an object. Each method throws {@link Unreadable} for what is none. */
final class ObjectReader {
  private static final int MOST_FIELDS = 5;

  private static final Set<String> BOXES =
      Set.of(
          "java.lang.Boolean",
          "java.lang.Byte",
          "java.lang.Character",
          "java.lang.Short",
          "java.lang.Integer",
          "java.lang.Long",
          "java.lang.Float",
          "java.lang.Double");

  /** What a weak reference leads to may have been freed, and a class's fields are the VM's. */
  private static final List<String> OPAQUE =
      List.of("java.lang.ref.Reference", "java.lang.Class", "java.lang.ClassLoader");

  private final HeapLook look;
  private final Map<Long, Shown> inFull = new HashMap<>(), inBrief = new HashMap<>();
  private final IdentityHashMap<Shape, Plan> plans = new IdentityHashMap<>();
  private long edition;
  private long characters;

  /** How the objects of a class are shown. */
  private record Plan(Word type, List<DeclaredField> listed, Set<DeclaredField> secret) {}

  ObjectReader(HeapLook look) {
    this.look = look;
  }

  /** How much text it has read so far. */
  long characters() {
    return characters;
  }

  /** With a few of its fields, if its class is not known. */
  Shown read(long object) {
    if (edition != look.edition()) {
      edition = look.edition();
      inFull.clear();
      inBrief.clear();
    }
    return remembered(object, true);
  }

  /** Whether it is a pair's key that makes the value a secret, as in a header or a property. */
  static boolean keysSecret(String name, Shown value) {
    return (name.equals("key") || name.equals("name"))
        && value instanceof Text text
        && SecretNames.isSecret(text.start());
  }

  private Shown remembered(long object, boolean full) {
    if (object == 0) {
      return Shown.NULL;
    }
    Map<Long, Shown> known = full ? inFull : inBrief;
    Shown shown = known.get(object);
    if (shown == null) {
      shown = describe(object, full);
      known.put(object, shown);
    }
    return shown;
  }

  private Shown describe(long object, boolean full) {
    Fields fields = look.fields();
    Shape shape = fields.objects().shape(object);
    List<String> classes = shape.classNames();
    String className = classes.get(0);
    if (className.equals("java.lang.String")) {
      Text text = KnownTypes.string(fields, object);
      characters += text.start().length();
      return text;
    }
    if (className.startsWith("[")) {
      return new Word(Literals.type(className, Integer.toString(fields.heap().length(object))));
    }
    if (BOXES.contains(className)) {
      return new Parts(List.of(valueOf(object, fields.objects().field(object, "value"))));
    }
    int enumAt = classes.indexOf("java.lang.Enum");
    if (enumAt > 0) {
      String name = fields.heap().text(fields.heap().field(object, "java.lang.Enum", "name"));
      return new Word(Literals.type(classes.get(enumAt - 1), "") + "." + Literals.escaped(name));
    }
    Plan plan = plans.computeIfAbsent(shape, ObjectReader::planOf);
    Shown content = KnownTypes.contentOf(fields, object);
    if (content != null) {
      return Shown.wrapped(plan.type.text(), content);
    }
    return full && !plan.listed.isEmpty() ? withFields(object, shape, plan) : plan.type;
  }

  private Shown withFields(long object, Shape shape, Plan plan) {
    List<Shown> values = plan.listed.stream().map(field -> valueOf(object, field)).toList();
    boolean keyed = false;
    for (int i = 0; i < values.size(); i++) {
      keyed |= keysSecret(plan.listed.get(i).name(), values.get(i));
    }
    List<Shown> parts = new ArrayList<>(List.of(plan.type));
    for (int i = 0; i < values.size(); i++) {
      DeclaredField field = plan.listed.get(i);
      boolean secret = plan.secret.contains(field) || (keyed && field.name().startsWith("val"));
      parts.add(new Word((i == 0 ? "{" : ", ") + Literals.escaped(field.name()) + "="));
      parts.add(secret ? new Secret(values.get(i), true) : values.get(i));
    }
    parts.add(new Word(shape.fields().size() > values.size() ? ", ...}" : "}"));
    for (DeclaredField field : plan.secret) {
      if (!plan.listed.contains(field)) {
        parts.add(new Secret(valueOf(object, field), false));
      }
    }
    return new Parts(parts);
  }

  private Shown valueOf(long object, DeclaredField field) {
    Fields fields = look.fields();
    long at = object + field.offset();
    if (field.isReference()) {
      return remembered(fields.heap().reference(at), false);
    }
    char type = field.descriptor().charAt(0);
    int size = 1 << ("ZBCSIFJD".indexOf(type) / 2);
    return new Word(Literals.primitive(type, fields.memory().unsigned(at, size)));
  }

  private static Plan planOf(Shape shape) {
    Word type = new Word(Literals.type(shape.classNames().get(0), ""));
    List<DeclaredField> all =
        OPAQUE.stream().anyMatch(shape.classNames()::contains) ? List.of() : shape.fields();
    return new Plan(
        type,
        all.subList(0, Math.min(MOST_FIELDS, all.size())),
        Set.copyOf(all.stream().filter(field -> SecretNames.isSecret(field.name())).toList()));
  }
}
