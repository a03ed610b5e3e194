package io.stackweave.internal.hotspot.code;

import io.stackweave.internal.definitions.ClassOrigin;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.hotspot.heap.JavaHeap;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Symbols;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Finds methods that are on no stack, through their classes. It throws {@link Unreadable}. */
public final class DeclaredMethods {
  private static final int METHOD_REF = 10, INTERFACE_METHOD_REF = 11;
  private static final int BYTES_DATA = 4, WORDS_DATA = 8, MOST = 0xffff, MOST_SUBCLASSES = 8;
  private static final int ACC_BRIDGE = 0x40, ACC_ABSTRACT = 0x400;

  private final Memory memory;
  private final VmStructs structs;
  private final Symbols symbols;
  private final MethodReader reader;
  private final ClassOrigins origins;
  private final StraightCode code;

  /**
   * A method that a class's code calls.
   *
   * @param klass the class that the call names; 0 until the VM has looked it up
   */
  public record Call(String className, long klass, String name, String descriptor) {
    public boolean names(String method, String methodsDescriptor) {
      return name.equals(method) && descriptor.equals(methodsDescriptor);
    }
  }

  public DeclaredMethods(Memory memory, VmStructs structs, Ledger ledger, JavaHeap heap) {
    this.memory = memory;
    this.structs = structs;
    symbols = new Symbols(memory, structs);
    reader = new MethodReader(memory, structs, ledger);
    code = new StraightCode(memory, structs);
    origins = new ClassOrigins(memory, structs, ledger, () -> heap);
  }

  /**
   * A frame at the first line of a method that a class itself implements, or null.
   *
   * @param wanted is given a name and a descriptor
   */
  public @Nullable Frame find(long klass, BiPredicate<String, String> wanted) {
    long found = addressOf(klass, wanted);
    if (found == 0) {
      return null;
    }
    JavaClass type = reader.readClass(poolOf(klass));
    return reader
        .readMethod(found, new Methods.Sighting(type, origins.of(klass, type)))
        .frame(FrameKind.INTERPRETED, 0, false, 0);
  }

  /** The class that a {@code java.lang.Class} stands for. */
  public long classOf(long mirror) {
    return memory.word(mirror + memory.i32(structs.get("java_lang_Class::_klass_offset")));
  }

  public ClassOrigin originOf(long klass) {
    return origins.of(klass, reader.readClass(poolOf(klass)));
  }

  /** All that a class's constant pool names. Empty on JDK 8, whose pools are laid out otherwise. */
  public List<Call> callsOf(long klass) {
    List<Call> calls = new ArrayList<>();
    if (!structs.has("ConstantPool::_resolved_klasses")) {
      return calls;
    }
    long pool = poolOf(klass);
    int length = memory.i32(pool + structs.get("ConstantPool::_length"));
    for (int index = 1; index < Unreadable.within(length, 0, MOST); index++) {
      if (isCall(pool, index)) {
        calls.add(callAt(pool, index));
      }
    }
    return calls;
  }

  /** The calls of a method that has no branch and changes nothing itself; otherwise none. */
  public List<Call> callsOf(long klass, BiPredicate<String, String> wanted) {
    long method = addressOf(klass, wanted);
    long pool = poolOf(klass);
    List<Integer> indexes = method == 0 ? List.of() : code.callsOf(method);
    return indexes.stream().allMatch(index -> isCall(pool, index))
        ? indexes.stream().map(index -> callAt(pool, index)).toList()
        : List.of();
  }

  /** The names of the classes that extend a class directly. */
  public List<String> subclassesOf(long klass) {
    List<String> names = new ArrayList<>();
    for (long at = memory.word(klass + structs.get("Klass::_subklass"));
        at != 0 && names.size() < MOST_SUBCLASSES;
        at = memory.word(at + structs.get("Klass::_next_sibling"))) {
      names.add(symbols.text(memory.word(at + structs.get("Klass::_name"))));
    }
    return names;
  }

  private long addressOf(long klass, BiPredicate<String, String> wanted) {
    long methods = memory.word(klass + structs.get("InstanceKlass::_methods"));
    long found = 0;
    for (int i = Unreadable.within(memory.i32(methods), 0, MOST) - 1; i >= 0; i--) {
      long method = memory.word(methods + WORDS_DATA + (long) Long.BYTES * i);
      int access = memory.u16(method + structs.get("Method::_access_flags"));
      if ((access & ACC_ABSTRACT) == 0
          && (found == 0 || (access & ACC_BRIDGE) == 0)
          && wanted.test(text(method, "_name_index"), text(method, "_signature_index"))) {
        found = method;
      }
    }
    return found;
  }

  private boolean isCall(long pool, int index) {
    int tag =
        memory.u8(memory.word(pool + structs.get("ConstantPool::_tags")) + BYTES_DATA + index);
    return tag == METHOD_REF || tag == INTERFACE_METHOD_REF;
  }

  private Call callAt(long pool, int index) {
    long resolved = memory.word(pool + structs.get("ConstantPool::_resolved_klasses"));
    int owner = half(pool, index, 0);
    int nameAndType = half(pool, index, 1);
    return new Call(
        symbols.constant(pool, half(pool, owner, 1)).replace('/', '.'),
        memory.word(resolved + WORDS_DATA + (long) Long.BYTES * half(pool, owner, 0)),
        symbols.constant(pool, half(pool, nameAndType, 0)),
        symbols.constant(pool, half(pool, nameAndType, 1)));
  }

  /** An entry that refers to others holds two indexes. */
  private int half(long pool, int index, int which) {
    return memory.u16(pool + structs.get("sizeof ConstantPool") + 8L * index + 2L * which);
  }

  private long poolOf(long klass) {
    return memory.word(klass + structs.get("InstanceKlass::_constants"));
  }

  private String text(long method, String indexField) {
    long body = memory.word(method + structs.get("Method::_constMethod"));
    return symbols.constant(
        reader.pool(method), memory.u16(body + structs.get("ConstMethod::" + indexField)));
  }
}
