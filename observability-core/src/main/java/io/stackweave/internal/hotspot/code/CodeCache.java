package io.stackweave.internal.hotspot.code;

import io.stackweave.internal.hotspot.tables.Blob;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Varying;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the blob at an address. A code heap has a map with a byte for each segment, which leads
 * back to its block's start.
 */
public final class CodeCache {
  private static final int FREE_SEGMENT = 0xff;
  private static final int MAX_HEAPS = 8;
  private static final int MAX_NAMES = 1024;

  private final Memory memory;
  private final List<Heap> heaps = new ArrayList<>();
  private final Map<Long, String> names = new HashMap<>();
  private long lastText = -1;
  private String lastName = "";
  private final long low;
  private final long high;
  private final long blockUsed, blockSize, name, frameSize;
  private final LongUnaryOperator frameComplete, codeStart, codeEnd;

  /**
   * Reserved memory, which is committed up to the address that is stored at {@code committedEndAt}.
   */
  public record Space(long start, long end, long committedEndAt) {
    boolean contains(long address) {
      return address >= start && address < end;
    }
  }

  private record Heap(Space code, Space map, int segmentShift) {}

  public CodeCache(Memory memory, VmStructs structs, Ledger ledger) {
    this.memory = memory;
    long lowest = Long.MAX_VALUE;
    long highest = 0;
    for (long heap : heapAddresses(memory, structs)) {
      Space code = space(structs, heap + structs.get("CodeHeap::_memory"));
      lowest = Math.min(lowest, code.start());
      highest = Math.max(highest, code.end());
      heaps.add(
          new Heap(
              code,
              space(structs, heap + structs.get("CodeHeap::_segmap")),
              memory.i32(heap + structs.get("CodeHeap::_log2_segment_size"))));
    }
    low = lowest;
    high = highest;
    blockUsed = structs.get("HeapBlock::Header::_used");
    blockSize = structs.get("sizeof HeapBlock");
    name = structs.get("CodeBlob::_name");
    frameSize = structs.get("CodeBlob::_frame_size");
    frameComplete = ledger.reader(Varying.FRAME_COMPLETE);
    codeStart = ledger.reader(Varying.CODE_START);
    codeEnd = ledger.reader(Varying.CODE_END);
  }

  /** Where the VM's descriptions of its code heaps are. */
  public static long[] heapAddresses(Memory memory, VmStructs structs) {
    if (structs.has("CodeCache::_heap")) {
      return new long[] {memory.word(structs.get("CodeCache::_heap"))};
    }
    long array = memory.word(structs.get("CodeCache::_heaps"));
    int count = memory.i32(array + structs.get("GrowableArrayBase::_len"));
    long data = memory.word(array + structs.get("GrowableArray<int>::_data"));
    long[] addresses = new long[Unreadable.within(count, 0, MAX_HEAPS)];
    for (int i = 0; i < addresses.length; i++) {
      addresses[i] = memory.word(data + 8L * i);
    }
    return addresses;
  }

  private Space space(VmStructs structs, long at) {
    return new Space(
        memory.word(at + structs.get("VirtualSpace::_low_boundary")),
        memory.word(at + structs.get("VirtualSpace::_high_boundary")),
        at + structs.get("VirtualSpace::_high"));
  }

  /** The code heaps and their maps, which grow and never shrink. */
  public List<Space> spaces() {
    return heaps.stream().flatMap(heap -> Stream.of(heap.code(), heap.map())).toList();
  }

  public boolean contains(long pc) {
    return pc >= low && pc < high;
  }

  /** The blob whose code holds an address now, or null. */
  public @Nullable Blob find(long pc) {
    long blob = start(pc);
    if (blob == 0) {
      return null;
    }
    long start = codeStart.applyAsLong(blob);
    long end = codeEnd.applyAsLong(blob);
    long complete = frameComplete.applyAsLong(blob);
    int words = Math.max(0, memory.i32(blob + frameSize));
    if (pc < start || pc >= end) {
      return null;
    }
    Blob found =
        new Blob(
            blob,
            name(memory.word(blob + name)),
            start,
            end,
            8 * words,
            complete < 0 ? 0 : start + complete);
    return found.isScratch() ? null : found;
  }

  /** Whether the cache is divided, and has two addresses in the same part. */
  boolean hasInOneSegment(long one, long other) {
    for (Heap heap : heaps) {
      if (heap.code().contains(one)) {
        return heaps.size() > 1 && heap.code().contains(other);
      }
    }
    return false;
  }

  /** The address of the blob whose block holds an address now, or 0. */
  long start(long pc) {
    for (Heap heap : heaps) {
      if (heap.code().contains(pc)) {
        long segment = (pc - heap.code().start()) >> heap.segmentShift();
        for (int back; (back = memory.u8(heap.map().start() + segment)) != 0; segment -= back) {
          if (back == FREE_SEGMENT || back > segment) {
            return 0;
          }
        }
        long block = heap.code().start() + (segment << heap.segmentShift());
        return memory.u8(block + blockUsed) == 0 ? 0 : block + blockSize;
      }
    }
    return 0;
  }

  private String name(long text) {
    if (text != lastText) {
      if (names.size() > MAX_NAMES) {
        names.clear();
      }
      lastName = names.computeIfAbsent(text, memory::text);
      lastText = text;
    }
    return lastName;
  }
}
