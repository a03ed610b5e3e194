package io.stackweave.internal.hotspot.tables;

import io.stackweave.internal.target.Memory;
import java.util.function.LongUnaryOperator;

/** How to get a value from one of HotSpot's objects: a sum of its fields and of its address. */
record Formula(Term term) {
  /** The object's own address. */
  static final Formula SELF = of((memory, structs) -> object -> object);

  /** Binding it looks up its fields, and fails if the VM lacks one. */
  interface Term {
    LongUnaryOperator bind(Memory memory, VmStructs structs);
  }

  private interface Read {
    long at(Memory memory, long address);
  }

  static Formula constant(long value) {
    return of((memory, structs) -> object -> value);
  }

  /** What the VM's tables have under a name: a field's offset, or a constant. */
  static Formula named(String name) {
    return of((memory, structs) -> constant(structs.get(name)).bind(memory, structs));
  }

  static Formula u8(String field) {
    return field(field, Memory::u8);
  }

  static Formula pointer(String field) {
    return field(field, Memory::word);
  }

  static Formula i32(String field) {
    return field(field, Memory::i32);
  }

  static Formula u16(String field) {
    return field(field, Memory::u16);
  }

  static Formula i16(String field) {
    return field(field, (memory, address) -> (short) memory.u16(address));
  }

  Formula plus(Formula other) {
    return new Formula(
        (memory, structs) -> {
          LongUnaryOperator left = bind(memory, structs);
          LongUnaryOperator right = other.bind(memory, structs);
          return object -> left.applyAsLong(object) + right.applyAsLong(object);
        });
  }

  /** A function from an object's address to the value. */
  LongUnaryOperator bind(Memory memory, VmStructs structs) {
    return term.bind(memory, structs);
  }

  private static Formula field(String name, Read read) {
    return of(
        (memory, structs) -> {
          long offset = structs.get(name);
          return object -> read.at(memory, object + offset);
        });
  }

  private static Formula of(Term term) {
    return new Formula(term);
  }
}
