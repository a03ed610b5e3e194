package io.stackweave.internal.hotspot.heap;

import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Symbols;
import io.stackweave.internal.hotspot.tables.VmFlags;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads Java objects by their addresses. A collection may move them at any time, so each step
 * checks the class of what it finds, and throws {@link Unreadable} if that is not what it should
 * be.
 */
public final class JavaHeap {
  private static final int KLASS_AT = 8;
  private static final int FORWARDED = 3;
  private static final int COMPACT_KLASS_SHIFT = 42;
  static final int MAX_SUPERCLASSES = 256;
  private static final int MAX_TEXT = 4096;
  private static final String STRING = "java.lang.String";

  /** A hidden class has a plus sign in its name, and an old JDK's lambda two dollar signs. */
  private static final Pattern NEVER_UNLOADED =
      Pattern.compile("\\[[BC]|(\\[L)?java\\.(util[.\\w]*|lang)\\.\\w+(\\$\\w+)*;?");

  private final Memory memory;
  private final Symbols symbols;
  private final ClassFields fields;
  private final @Nullable ZPointers z;
  private final boolean narrowOops, narrowKlasses, compactHeaders, forwards;
  private final long oopBase, klassBase, klassName, superclass, layoutHelper;
  private final int oopShift, klassShift;

  /** Only of the JDK's own classes, which are never unloaded. */
  private final Map<String, JdkClass> jdkClasses = new HashMap<>();

  private final Map<Long, Type> lastingTypes = new HashMap<>();

  private @Nullable Map<Long, Long> followed;

  private record Type(String name, long superclass, int arrayHeader) {}

  private record JdkClass(long klass, Map<String, Integer> offsets) {}

  public JavaHeap(
      Memory memory, VmStructs structs, Ledger ledger, VmFlags flags, @Nullable ZPointers z) {
    this.z = z;
    this.memory = memory;
    symbols = new Symbols(memory, structs);
    fields = new ClassFields(memory, structs, ledger, symbols);
    narrowOops = flags.isOn("UseCompressedOops");
    // A VM that has no such flag always compresses them.
    narrowKlasses = flags.find("UseCompressedClassPointers").map(VmFlags.Flag::on).orElse(true);
    compactHeaders = flags.isOn("UseCompactObjectHeaders");
    forwards = flags.isOn("UseShenandoahGC");
    oopBase = memory.word(structs.get("CompressedOops::_base"));
    oopShift = memory.i32(structs.get("CompressedOops::_shift"));
    klassBase = memory.word(structs.get("CompressedKlassPointers::_base"));
    klassShift = memory.i32(structs.get("CompressedKlassPointers::_shift"));
    klassName = structs.get("Klass::_name");
    superclass = structs.get("Klass::_super");
    layoutHelper = structs.get("Klass::_layout_helper");
  }

  /** The object that a slot outside the heap points to; 0 for none. */
  public long root(long slot) {
    return slot == 0 ? 0 : newest(memory.word(slot));
  }

  /** Generational ZGC leaves a thread's own slots without colours, and stale while it sleeps. */
  public boolean localsAreUncertain() {
    return z != null && z.generational();
  }

  /** Whether a slot of a thread's own points to an object, or may where those are uncertain. */
  public boolean localPointsTo(long slot, long object) {
    if (z == null || !localsAreUncertain()) {
      return root(slot) == object;
    }
    long address = memory.word(slot);
    return address == object || z.mayHaveBecome(memory, address, object);
  }

  /**
   * Whether a word of a frozen stack is an object's pointer, in any form that it may have there.
   */
  public boolean mayPointTo(long word, long object) {
    try {
      return word == object
          || (z != null && z.generational() && z.mayHaveBecome(memory, word, object))
          || (narrowOops && newest(oopBase + ((word & 0xffffffffL) << oopShift)) == object)
          || newest(word) == object;
    } catch (Unreadable inAnotherForm) {
      return false;
    }
  }

  /** The object that a field or element points to; 0 for none. */
  public long reference(long field) {
    long stored = memory.unsigned(field, narrowOops ? 4 : 8);
    return newest(widened(stored));
  }

  /** The pointer that a field's bits stand for. */
  long widened(long stored) {
    return narrowOops && stored != 0 ? oopBase + (stored << oopShift) : stored;
  }

  /** For an address without colours, where {@link #localsAreUncertain}. */
  long ifMoved(long address) {
    return z == null ? address : z.ifMoved(memory, address);
  }

  /** Makes it note each pointer that it follows, with the object; null ends that. */
  void noteFollowedIn(@Nullable Map<Long, Long> objects) {
    followed = objects;
  }

  public String className(long object) {
    return type(klass(object)).name();
  }

  public int referenceBytes() {
    return narrowOops ? Integer.BYTES : Long.BYTES;
  }

  /** The size of an object's header and instance fields. */
  public int instanceBytes(long object) {
    return Unreadable.within(memory.i32(klass(object) + layoutHelper) & -Long.BYTES, 0, 1 << 16);
  }

  /** Some class of the bootstrap loader, once {@link #as} has found one. */
  long anyJdkClass() {
    return jdkClasses.values().stream().findAny().orElseThrow(Unreadable::new).klass();
  }

  /** An object as an instance of one of the JDK's classes, or null if it is none. */
  public @Nullable Instance as(long object, String className) {
    long klass = klass(object);
    JdkClass known = jdkClasses.get(className);
    for (int depth = 0; klass != 0 && depth < MAX_SUPERCLASSES; depth++) {
      if (known == null && type(klass).name().equals(className)) {
        known = new JdkClass(klass, fields.of(klass));
        jdkClasses.put(className, known);
      }
      if (known != null && known.klass() == klass) {
        return new Instance(object, known.offsets());
      }
      Type lasting = lastingTypes.get(klass);
      klass = lasting == null ? memory.word(klass + superclass) : lasting.superclass();
    }
    return null;
  }

  /** As {@link #as}, for an object that must be one. */
  public Instance expect(long object, String className) {
    Instance instance = as(object, className);
    if (instance == null) {
      throw new Unreadable();
    }
    return instance;
  }

  /** The text of a String or a char array, up to a length that no name needs. */
  public String text(long object) {
    Instance string = as(object, STRING);
    long array = string == null ? object : reference(string.field("value"));
    boolean isChars = holdsChars(klass(array));
    boolean isLatin1 = !isChars && string != null && memory.u8(string.field("coder")) == 0;
    long size = (isChars ? 2L : 1L) * length(array);
    return new String(
        memory.bytes(firstElement(array), (int) Math.min(size, 2 * MAX_TEXT)),
        isLatin1 ? StandardCharsets.ISO_8859_1 : StandardCharsets.UTF_16LE);
  }

  public int length(long array) {
    int lengthAt = compactHeaders ? 8 : narrowKlasses ? 12 : 16;
    return Unreadable.within(memory.i32(array + lengthAt), 0, 1 << 30);
  }

  /** The object at an index of an array of objects; 0 for none. */
  public long element(long array, int index) {
    return reference(firstElement(array) + (long) referenceBytes() * index);
  }

  /** What a field of an object of one of the JDK's classes points to; 0 for none. */
  public long field(long object, String className, String name) {
    return reference(expect(object, className).field(name));
  }

  /** The address at which an array's elements begin. */
  public long firstElement(long array) {
    return array + type(klass(array)).arrayHeader();
  }

  /** Throws unless it is the class of byte or of char arrays. */
  private boolean holdsChars(long klass) {
    String type = type(klass).name();
    if (!type.equals("[C") && !type.equals("[B")) {
      throw new Unreadable();
    }
    return type.equals("[C");
  }

  /** An object, with the fields of one of its classes. */
  public record Instance(long address, Map<String, Integer> offsets) {
    public boolean has(String name) {
      return offsets.containsKey(name);
    }

    /** The address of a field. */
    public long field(String name) {
      Integer offset = offsets.get(name);
      if (offset == null) {
        throw new Unreadable();
      }
      return address + offset;
    }
  }

  private Type type(long klass) {
    Type type = lastingTypes.get(klass);
    if (type == null) {
      type =
          new Type(
              symbols.text(memory.word(klass + klassName)).replace('/', '.'),
              memory.word(klass + superclass),
              memory.u8(klass + layoutHelper + 2));
      if (NEVER_UNLOADED.matcher(type.name()).matches()) {
        lastingTypes.put(klass, type);
      }
    }
    return type;
  }

  public String nameOf(long klass) {
    return type(klass).name();
  }

  /** 0 for {@code Object}. */
  public long superclassOf(long klass) {
    return type(klass).superclass();
  }

  /** The fields that a class itself declares; none for an array's. */
  public List<DeclaredField> fieldsOf(long klass) {
    return nameOf(klass).startsWith("[") ? List.of() : fields.declared(klass);
  }

  /** The address of the VM's description of an object's class. */
  public long klass(long object) {
    if (!compactHeaders && !narrowKlasses) {
      return memory.word(object + KLASS_AT);
    }
    long narrow =
        compactHeaders
            ? memory.word(object) >>> COMPACT_KLASS_SHIFT
            : memory.unsigned(object + KLASS_AT, 4);
    return klassBase + (narrow << klassShift);
  }

  /**
   * A concurrent collector may have moved it. Shenandoah leaves the new address in the old copy.
   */
  long newest(long pointer) {
    long object = forwarded(pointer);
    if (followed != null) {
      followed.putIfAbsent(pointer, object);
    }
    return object;
  }

  private long forwarded(long object) {
    if (z != null) {
      return z.follow(memory, object);
    }
    long mark = forwards && object != 0 ? memory.word(object) : 0;
    return (mark & FORWARDED) == FORWARDED ? mark & ~FORWARDED : object;
  }
}
