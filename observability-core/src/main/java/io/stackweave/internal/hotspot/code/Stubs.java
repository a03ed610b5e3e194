package io.stackweave.internal.hotspot.code;

import io.stackweave.internal.hotspot.tables.Blob;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Stamps;
import io.stackweave.internal.hotspot.tables.Statics;
import io.stackweave.internal.hotspot.tables.Varying;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.internal.target.SampleRecord;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The names of the hand-written routines that share a few large blobs. */
public final class Stubs {
  /**
   * The fields of a StubCodeDesc, which no table exports. Each entry is checked against the code
   * cache.
   */
  private static final int NEXT = 0, NAME = 16;

  private static final int MAX_STUBS = 10_000;

  private final Memory memory;
  private final CodeCache codeCache;
  private final long list;
  private final long range;
  private final long callReturn;
  private final long returnBarrier;
  private final NavigableMap<Long, Stub> stubs = new TreeMap<>();

  /** By a blob's address: it has been there since this time at the latest. */
  private final Map<Long, Long> since = new HashMap<>();

  private long newest;

  private record Stub(String name, long end) {}

  public Stubs(
      Memory memory, VmStructs structs, Ledger ledger, ProcessFacts facts, CodeCache codeCache) {
    this.memory = memory;
    this.codeCache = codeCache;
    range = ledger.value(Varying.STUB_RANGE_AT);
    list = facts.symbol(Statics.STUB_LIST);
    callReturn = memory.word(structs.get("StubRoutines::_call_stub_return_address"));
    long barrierAt = facts.symbol(Statics.RETURN_BARRIER);
    returnBarrier = barrierAt == 0 ? 0 : memory.word(barrierAt);
  }

  /** Whether Java code that returns here was called from native code. */
  public boolean isEntryReturn(long pc) {
    return pc == callReturn;
  }

  /** Whether a frame that returns here has callers that are frozen in the heap. */
  public boolean isReturnBarrier(long pc) {
    return pc == returnBarrier;
  }

  /** Whether a routine puts frames from the heap on the stack, or leaves a virtual thread. */
  public static boolean movesFrames(String name) {
    return name.startsWith("cont_") || name.startsWith("Cont ") || name.startsWith("Continuation ");
  }

  /** The name of the routine at an address; failing that, its blob's. */
  public String name(long pc, Blob blob) {
    readNewStubs();
    Map.Entry<Long, Stub> below = stubs.floorEntry(pc);
    return below != null && pc < below.getValue().end() ? below.getValue().name() : blob.name();
  }

  /**
   * Whether a stub that is there now was there for a sample. One that the VM makes on demand may
   * have taken the place of a compiled method, unless the stubs have a segment of their own.
   */
  public boolean prove(Blob blob, SampleRecord sample, Stamps stamps) {
    if (!blob.isPermanent()) {
      return stamps.provesCode(sample, 0);
    }
    if (blob.isFromStartUp() || codeCache.hasInOneSegment(blob.address(), callReturn)) {
      return true;
    }
    long seen = stamps.noCodeFreedSince(sample) ? sample.time() : System.nanoTime();
    return since.merge(blob.address(), seen, Math::min) <= sample.time();
  }

  /** The list grows at its head, as the compilers start. */
  private void readNewStubs() {
    long head = list == 0 ? 0 : memory.word(list);
    long settled = head;
    int count = 0;
    for (long at = head;
        at != newest && at != 0 && count++ < MAX_STUBS;
        at = memory.word(at + NEXT)) {
      long start = memory.word(at + range);
      long end = memory.word(at + range + Long.BYTES);
      if (codeCache.contains(start) && end > start && codeCache.contains(end - 1)) {
        stubs.put(start, new Stub(memory.text(memory.word(at + NAME)), end));
      } else if (at == head) {
        settled = memory.word(at + NEXT);
      }
    }
    newest = settled;
  }
}
