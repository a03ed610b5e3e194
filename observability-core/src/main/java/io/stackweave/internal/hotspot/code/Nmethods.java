package io.stackweave.internal.hotspot.code;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.hotspot.tables.Blob;
import io.stackweave.internal.hotspot.tables.CompressedInts;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Stamps;
import io.stackweave.internal.hotspot.tables.Varying;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** Reads compiled methods, and the chains of inlined methods at their pcs. */
public final class Nmethods {
  private static final int INVOCATION_ENTRY_BCI = -1;
  private static final int MAX_INLINING = 512;
  private static final int NMETHOD_BYTES = 250;
  private static final int C2_TIER = 4;
  private static final int MAX_DESCRIPTIONS = 1 << 18;

  /** More than unrolling a loop gives one call. */
  private static final int CATCH_ALL_DESCRIPTIONS = 32;

  private final Memory memory;
  private final CodeCache codeCache;
  private final Methods methods;
  private final Stamps stamps;
  private final CompressedInts ints;
  private final Cache<Long, Nmethod> seen;
  private final long method, compileId, tier, entryBci, originalPc, stubs;
  private final LongUnaryOperator pcs,
      pcsEnd,
      scopes,
      scopesEnd,
      metadata,
      deopt,
      deoptMethodHandle;
  private final long pcSize, pcOffset, pcScope;

  public Nmethods(
      Memory memory,
      VmStructs structs,
      Ledger ledger,
      CodeCache codeCache,
      Methods methods,
      Stamps stamps,
      long cacheBytes) {
    this.memory = memory;
    this.codeCache = codeCache;
    this.methods = methods;
    this.stamps = stamps;
    ints = new CompressedInts(ledger, memory::u8);
    seen =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .recordStats()
            .maximumWeight(cacheBytes)
            .<Long, Nmethod>weigher((address, nmethod) -> NMETHOD_BYTES)
            .build();
    method = structs.get("nmethod::_method");
    compileId = structs.get("nmethod::_compile_id");
    tier = structs.get("nmethod::_comp_level");
    entryBci = structs.get("nmethod::_entry_bci");
    originalPc = structs.get("nmethod::_orig_pc_offset");
    stubs = structs.get("nmethod::_stub_offset");
    pcs = ledger.reader(Varying.PCS_START);
    pcsEnd = ledger.reader(Varying.PCS_END);
    scopes = ledger.reader(Varying.SCOPES_START);
    scopesEnd = ledger.reader(Varying.SCOPES_END);
    metadata = ledger.reader(Varying.METADATA);
    deopt = ledger.reader(Varying.DEOPT_HANDLER);
    deoptMethodHandle = ledger.reader(Varying.DEOPT_METHOD_HANDLE_HANDLER);
    pcSize = structs.get("sizeof PcDesc");
    pcOffset = structs.get("PcDesc::_pc_offset");
    pcScope = structs.get("PcDesc::_scope_decode_offset");
  }

  public Cache<?, ?> cache() {
    return seen;
  }

  /** The nmethod in a blob as it is now. What is read from it counts only after {@link #prove}. */
  public Nmethod open(Blob blob) {
    methods.discard();
    long at = blob.address();
    int id = memory.i32(at + compileId);
    Nmethod known = seen.getIfPresent(at);
    if (known != null
        && known.compileId == id
        && known.blob.codeEnd() == blob.codeEnd()
        && known.method == memory.word(at + method)) {
      return known;
    }
    Nmethod nmethod = new Nmethod(blob, id, memory.word(at + method));
    nmethod.pcs = pcs.applyAsLong(at);
    nmethod.pcCount = (int) ((pcsEnd.applyAsLong(at) - nmethod.pcs) / pcSize);
    nmethod.scopes = scopes.applyAsLong(at);
    nmethod.scopesEnd = scopesEnd.applyAsLong(at);
    nmethod.metadata = metadata.applyAsLong(at);
    nmethod.deoptHandler = deopt.applyAsLong(at);
    nmethod.deoptMethodHandleHandler = deoptMethodHandle.applyAsLong(at);
    nmethod.stubs = at + memory.i32(at + stubs);
    nmethod.originalPcOffset = memory.i32(at + originalPc);
    nmethod.tier = memory.u8(at + tier);
    nmethod.osr = memory.i32(at + entryBci) != INVOCATION_ENTRY_BCI;
    seen.put(at, nmethod);
    return nmethod;
  }

  /**
   * Whether the nmethod was there for the sample, and still is, so that all that was read from it
   * holds.
   */
  public boolean prove(Nmethod nmethod, SampleRecord sample) {
    if (!stamps.provesCode(sample, nmethod.compileId) && !wasThere(nmethod, sample)) {
      return false;
    }
    nmethod.since = Math.min(nmethod.since, sample.time());
    methods.confirm(sample);
    return true;
  }

  /** Whether an nmethod that is there now was also seen before the sample. */
  public boolean wasThere(Nmethod nmethod, SampleRecord sample) {
    return nmethod.since <= sample.time() && isStillThere(nmethod);
  }

  private boolean isStillThere(Nmethod nmethod) {
    memory.forget();
    long at = nmethod.blob.address();
    return codeCache.start(at) == at
        && memory.i32(at + compileId) == nmethod.compileId
        && memory.word(at + method) == nmethod.method;
  }

  /** The compiled method alone, with no bytecode index. */
  public List<Frame> outermost(Nmethod nmethod, SampleRecord sample) {
    return List.of(
        methods.read(nmethod.method, sample).frame(FrameKind.COMPILED, -1, false, nmethod.tier));
  }

  /** The source frames, innermost first, of the first described pc at or after an address. */
  public List<Frame> frames(Nmethod nmethod, long pc, SampleRecord sample) {
    int scope = scopeAt(nmethod, pc);
    List<Frame> frames = new ArrayList<>(2);
    while (scope != 0) {
      scope = enter(nmethod, scope, frames.size());
      long method = nextMethod(nmethod);
      int bci = ints.unsigned() + INVOCATION_ENTRY_BCI;
      frames.add(
          methods
              .read(method, sample)
              .frame(FrameKind.COMPILED, Math.max(bci, 0), scope != 0, nmethod.tier));
    }
    return frames.isEmpty() ? outermost(nmethod, sample) : frames;
  }

  /**
   * Whether C2 described a pc by the call that it inlined last. When it puts off inlining, as it
   * does with method handles and in large methods, that call's description is left on instructions
   * from anywhere in the method. Such a description is of a call and has no variables. The call is
   * one that leaves no instructions of its own, or it is described far too often.
   */
  public boolean isMisdescribed(Nmethod nmethod, long pc, SampleRecord sample) {
    int scope = nmethod.tier == C2_TIER ? scopeAt(nmethod, pc) : 0;
    if (scope == 0 || enter(nmethod, scope, 0) == 0) {
      return false;
    }
    long method = nextMethod(nmethod);
    int bci = ints.unsigned() + INVOCATION_ENTRY_BCI;
    if (bci < 0 || ints.unsigned() != 0) {
      return false;
    }
    int opcode = memory.u8(methods.read(method, sample).pointerTo(bci));
    return opcode == Opcodes.INVOKE_HANDLE
        || (Opcodes.isCall(opcode) && scope == catchAllScope(nmethod));
  }

  /** The scope that has a quarter of a large method's descriptions, or 0. */
  private int catchAllScope(Nmethod nmethod) {
    if (nmethod.catchAllScope == Nmethod.NOT_READ) {
      int[] scopes = new int[Unreadable.within(nmethod.pcCount, 0, MAX_DESCRIPTIONS)];
      for (int described = 0; described < scopes.length; described++) {
        scopes[described] = memory.i32(nmethod.pcs + described * pcSize + pcScope);
      }
      Arrays.sort(scopes);
      int run = Math.max(CATCH_ALL_DESCRIPTIONS, scopes.length / 4);
      nmethod.catchAllScope = 0;
      for (int first = 0; first + run < scopes.length; first++) {
        if (scopes[first] == scopes[first + run]) {
          nmethod.catchAllScope = scopes[first];
        }
      }
    }
    return nmethod.catchAllScope;
  }

  /** The index, among the {@link #frames} at a call, of the first that holds a monitor; or -1. */
  public int monitorHolder(Nmethod nmethod, long pc) {
    for (int frame = 0, scope = scopeAt(nmethod, pc); scope != 0; frame++) {
      scope = enter(nmethod, scope, frame);
      // The method, the bci, the locals and the operands come before the offset of the monitors.
      for (int skipped = 0; skipped < 4; skipped++) {
        ints.unsigned();
      }
      if (ints.unsigned() != 0) {
        return frame;
      }
    }
    return -1;
  }

  /**
   * A source frame of compiled code.
   *
   * @param locals the address of the list of its variables' places; 0 if it has none
   */
  public record Scope(long method, int bci, long locals) {}

  /** The scopes, innermost first, of the call that returns to a pc; none for any other pc. */
  public List<Scope> scopes(Nmethod nmethod, long pc) {
    int described = firstFrom(nmethod, pc);
    List<Scope> all = new ArrayList<>(2);
    boolean exact = described < nmethod.pcCount && pcOf(nmethod, described) == pc;
    for (int scope = exact ? scopeAt(nmethod, pc) : 0; scope != 0; ) {
      scope = enter(nmethod, scope, all.size());
      long method = nextMethod(nmethod);
      int bci = Math.max(ints.unsigned() + INVOCATION_ENTRY_BCI, 0);
      int locals = Unreadable.within(ints.unsigned(), 0, nmethod.scopesEnd - nmethod.scopes);
      all.add(new Scope(method, bci, locals == 0 ? 0 : nmethod.scopes + locals));
    }
    return all;
  }

  private long nextMethod(Nmethod nmethod) {
    return memory.word(
        nmethod.metadata + 8L * (Unreadable.within(ints.unsigned(), 1, 1 << 20) - 1));
  }

  /** Starts to read a scope, and returns its caller's. */
  private int enter(Nmethod nmethod, int scope, int depth) {
    Unreadable.within(depth, 0, MAX_INLINING);
    ints.position =
        nmethod.scopes + Unreadable.within(scope, 1, nmethod.scopesEnd - nmethod.scopes);
    return ints.unsigned();
  }

  /**
   * A scope is the offset of its caller's, which is 0 for none, a method's index from 1, and a bci.
   */
  private int scopeAt(Nmethod nmethod, long pc) {
    int described = firstFrom(nmethod, pc);
    return described >= nmethod.pcCount
        ? 0
        : memory.i32(nmethod.pcs + described * pcSize + pcScope);
  }

  private long pcOf(Nmethod nmethod, int described) {
    return nmethod.blob.codeStart() + memory.i32(nmethod.pcs + described * pcSize + pcOffset);
  }

  private int firstFrom(Nmethod nmethod, long pc) {
    int low = 0;
    int high = nmethod.pcCount;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (pcOf(nmethod, middle) < pc) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
