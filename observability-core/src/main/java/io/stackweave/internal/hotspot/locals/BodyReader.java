package io.stackweave.internal.hotspot.locals;

import io.stackweave.internal.hotspot.locals.MethodBody.Declared;
import io.stackweave.internal.hotspot.locals.MethodBody.Handler;
import io.stackweave.internal.hotspot.tables.Symbols;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.List;

/**
 * Copies a {@link MethodBody} out of metaspace. A ConstMethod has its optional tables at its end,
 * each followed by its length, so they are found backwards.
 */
final class BodyReader {
  private static final int ACC_STATIC = 8;

  /** A ConstMethod's flags. Each of the four kinds of annotations is a pointer at its very end. */
  private static final int HAS_THROWS = 2,
      HAS_VARIABLES = 4,
      HAS_HANDLERS = 8,
      HAS_GENERIC_SIGNATURE = 0x10,
      HAS_PARAMETERS = 0x20,
      HAS_ANNOTATIONS = 0x780;

  /** The shorts in a row of each table. */
  private static final int PARAMETER_ROW = 2, THROWS_ROW = 1, HANDLER_ROW = 4, VARIABLE_ROW = 6;

  private final Memory memory;
  private final Symbols symbols;
  private final long constMethod, access, constants, flags, words, codeSize, slots, signature, code;

  BodyReader(Memory memory, VmStructs structs) {
    this.memory = memory;
    symbols = new Symbols(memory, structs);
    constMethod = structs.get("Method::_constMethod");
    access = structs.get("Method::_access_flags");
    constants = structs.get("ConstMethod::_constants");
    flags = structs.get("ConstMethod::_flags._flags");
    words = structs.get("ConstMethod::_constMethod_size");
    codeSize = structs.get("ConstMethod::_code_size");
    slots = structs.get("ConstMethod::_max_locals");
    signature = structs.get("ConstMethod::_signature_index");
    code = structs.get("sizeof ConstMethod");
  }

  MethodBody read(long method) {
    long body = memory.word(method + constMethod);
    long pool = memory.word(body + constants);
    int has = memory.u16(body + flags);
    long end =
        body
            + (long) Long.BYTES * Unreadable.within(memory.i32(body + words), 0, 1 << 20)
            - (long) Long.BYTES * Integer.bitCount(has & HAS_ANNOTATIONS)
            - ((has & HAS_GENERIC_SIGNATURE) != 0 ? Short.BYTES : 0);
    Table names = tableBefore(end, has & HAS_PARAMETERS, PARAMETER_ROW);
    Table thrown = tableBefore(names.start, has & HAS_THROWS, THROWS_ROW);
    Table caught = tableBefore(thrown.start, has & HAS_HANDLERS, HANDLER_ROW);
    Table variables = tableBefore(caught.start, has & HAS_VARIABLES, VARIABLE_ROW);
    int size = memory.u16(body + codeSize);
    if (variables.start < body + code + size) {
      throw new Unreadable();
    }
    String descriptor = symbols.constant(pool, memory.u16(body + signature));
    boolean isStatic = (memory.u16(method + access) & ACC_STATIC) != 0;
    return new MethodBody(
        memory.bytes(body + code, size),
        memory.u16(body + slots),
        handlers(caught),
        parameters(descriptor, isStatic, names, pool),
        declared(variables, pool));
  }

  private static List<Handler> handlers(Table table) {
    List<Handler> handlers = new ArrayList<>();
    for (int row = 0; row < table.rows; row++) {
      handlers.add(
          new Handler(
              table.cell(row, 0), table.cell(row, 1), table.cell(row, 2), table.cell(row, 3) == 0));
    }
    return handlers;
  }

  /** A row is the start, the length, the name, the descriptor, the generic type and the slot. */
  private List<Declared> declared(Table table, long pool) {
    List<Declared> declared = new ArrayList<>();
    for (int row = 0; row < table.rows; row++) {
      declared.add(
          new Declared(
              symbols.constant(pool, table.cell(row, 2)),
              MethodBody.typeOf(symbols.constant(pool, table.cell(row, 3)).charAt(0)),
              table.cell(row, 5),
              table.cell(row, 0),
              table.cell(row, 0) + table.cell(row, 1)));
    }
    return declared;
  }

  private List<Declared> parameters(String descriptor, boolean isStatic, Table names, long pool) {
    List<Character> types = parameterTypes(descriptor);
    List<Declared> parameters = new ArrayList<>();
    if (!isStatic) {
      parameters.add(new Declared("this", 'L', 0, 0, Integer.MAX_VALUE));
    }
    int slot = parameters.size();
    for (int position = 0; position < types.size(); position++) {
      int index = names.rows == types.size() ? names.cell(position, 0) : 0;
      String name = index == 0 ? "arg" + position : symbols.constant(pool, index);
      parameters.add(new Declared(name, types.get(position), slot, 0, Integer.MAX_VALUE));
      slot += MethodBody.widthOf(types.get(position));
    }
    return parameters;
  }

  private static List<Character> parameterTypes(String descriptor) {
    List<Character> types = new ArrayList<>();
    for (int at = 1; at < descriptor.length() && descriptor.charAt(at) != ')'; at++) {
      types.add(MethodBody.typeOf(descriptor.charAt(at)));
      while (descriptor.startsWith("[", at)) {
        at++;
      }
      if (descriptor.startsWith("L", at)) {
        at = Unreadable.within(descriptor.indexOf(';', at), at, descriptor.length());
      }
    }
    return types;
  }

  private Table tableBefore(long end, int present, int width) {
    int rows = present == 0 ? 0 : memory.u16(end - Short.BYTES);
    return new Table(
        present == 0 ? end : end - Short.BYTES * (1 + (long) rows * width), rows, width);
  }

  private final class Table {
    final long start;
    final int rows;
    private final int width;

    Table(long start, int rows, int width) {
      this.start = start;
      this.rows = rows;
      this.width = width;
    }

    int cell(int row, int column) {
      return memory.u16(start + Short.BYTES * ((long) row * width + column));
    }
  }
}
