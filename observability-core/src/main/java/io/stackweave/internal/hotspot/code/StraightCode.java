package io.stackweave.internal.hotspot.code;

import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import java.util.ArrayList;
import java.util.List;

/** Reads the calls of a method that only fetches values and passes them on, as many lambdas do. */
final class StraightCode {
  private static final int MOST_BYTES = 64;

  /**
   * Runs of opcodes, as the first, the last and their length: constants, loads, arithmetic,
   * returns, fields, calls and casts. From 203 on they are the interpreter's quicker forms of
   * these.
   */
  private static final int[][] LENGTHS = {
    {1, 15, 1},
    {16, 16, 2},
    {17, 17, 3},
    {18, 18, 2},
    {19, 20, 3},
    {21, 25, 2},
    {26, 53, 1},
    {87, 131, 1},
    {133, 147, 1},
    {172, 177, 1},
    {178, 178, 3},
    {180, 180, 3},
    {182, 184, 3},
    {185, 185, 5},
    {190, 190, 1},
    {192, 192, 3},
    {203, 210, 3},
    {220, 223, 1},
    {224, 226, 2},
    {227, 227, 3},
    {230, 230, 2},
    {231, 231, 3}
  };

  private final Memory memory;
  private final VmStructs structs;

  StraightCode(Memory memory, VmStructs structs) {
    this.memory = memory;
    this.structs = structs;
  }

  /**
   * Their indexes in the constant pool; none if it does anything else. Its class must be linked.
   */
  List<Integer> callsOf(long method) {
    long body = memory.word(method + structs.get("Method::_constMethod"));
    long pool = memory.word(body + structs.get("ConstMethod::_constants"));
    long code = body + structs.get("sizeof ConstMethod");
    int size = memory.u16(body + structs.get("ConstMethod::_code_size"));
    List<Integer> calls = new ArrayList<>();
    for (int at = 0; at < size; ) {
      int opcode = memory.u8(code + at);
      int length = lengthOf(opcode);
      if (length == 0 || size > MOST_BYTES) {
        return List.of();
      }
      if (Opcodes.isCall(opcode)) {
        calls.add(poolIndex(pool, memory.u16(code + at + 1)));
      }
      at += length;
    }
    return calls;
  }

  /** Linking makes each call refer to an entry of the pool's cache. 0 if that cannot be read. */
  private int poolIndex(long pool, int entry) {
    long cache = memory.word(pool + structs.get("ConstantPool::_cache"));
    if (structs.has("ResolvedMethodEntry::_cpool_index")) {
      long entries =
          memory.word(cache + structs.get("ConstantPoolCache::_resolved_method_entries"));
      long at = entries + Long.BYTES + entry * structs.get("sizeof ResolvedMethodEntry");
      return memory.u16(at + structs.get("ResolvedMethodEntry::_cpool_index"));
    }
    if (!structs.has("ConstantPoolCacheEntry::_indices")) {
      return 0;
    }
    long first = cache + structs.get("sizeof ConstantPoolCache");
    long at = first + entry * structs.get("sizeof ConstantPoolCacheEntry");
    return memory.u16(at + structs.get("ConstantPoolCacheEntry::_indices"));
  }

  private static int lengthOf(int opcode) {
    for (int[] run : LENGTHS) {
      if (opcode >= run[0] && opcode <= run[1]) {
        return run[2];
      }
    }
    return 0;
  }
}
