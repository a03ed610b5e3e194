package io.stackweave.internal.hotspot;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.List;

/** Reads compiled methods, and the chains of inlined methods at their pcs. */
public final class Nmethods {
  private static final int INVOCATION_ENTRY_BCI = -1;
  private static final int MAX_INLINING = 512;
  private static final int NMETHOD_BYTES = 250;

  private final Memory memory;
  private final CodeCache codeCache;
  private final Methods methods;
  private final Stamps stamps;
  private final CompressedInts ints;
  private final Upkeep upkeep = new Upkeep();
  private final Cache<Long, Nmethod> seen;
  private final long method, compileId, tier, entryBci, originalPc, stubs, deopt, deoptMethodHandle;
  private final long pcs, pcsEnd, scopes, scopesEnd, metadata, immutableData, mutableData;
  private final long pcSize, pcOffset, pcScope;

  /** In JDK 25 the tables lie outside the code cache, in two blocks. */
  private final boolean tablesOutside;

  Nmethods(
      Memory memory,
      VmStructs structs,
      int release,
      CodeCache codeCache,
      Methods methods,
      Stamps stamps,
      long cacheBytes) {
    this.memory = memory;
    this.codeCache = codeCache;
    this.methods = methods;
    this.stamps = stamps;
    ints = new CompressedInts(release, memory::u8);
    seen =
        Caffeine.newBuilder()
            .executor(upkeep)
            .recordStats()
            .maximumWeight(cacheBytes)
            .<Long, Nmethod>weigher((address, nmethod) -> NMETHOD_BYTES)
            .build();
    tablesOutside = structs.has("nmethod::_immutable_data");
    method = structs.get("nmethod::_method", "CompiledMethod::_method");
    compileId = structs.get("nmethod::_compile_id");
    tier = structs.get("nmethod::_comp_level");
    entryBci = structs.get("nmethod::_entry_bci");
    originalPc = structs.get("nmethod::_orig_pc_offset");
    stubs = structs.get("nmethod::_stub_offset");
    pcs = structs.get("nmethod::_scopes_pcs_offset");
    deopt =
        structs.get(
            tablesOutside
                ? "nmethod::_deopt_handler_offset"
                : "CompiledMethod::_deopt_handler_begin");
    deoptMethodHandle =
        structs.get(
            tablesOutside
                ? "nmethod::_deopt_mh_handler_offset"
                : "CompiledMethod::_deopt_mh_handler_begin");
    pcsEnd =
        structs.get(
            tablesOutside ? "nmethod::_scopes_data_offset" : "nmethod::_dependencies_offset");
    scopes =
        structs.get(
            tablesOutside ? "nmethod::_scopes_data_offset" : "CompiledMethod::_scopes_data_begin");
    scopesEnd =
        structs.get(
            tablesOutside ? "nmethod::_immutable_data_size" : "nmethod::_scopes_pcs_offset");
    metadata =
        structs.get(tablesOutside ? "CodeBlob::_relocation_size" : "nmethod::_metadata_offset");
    immutableData = tablesOutside ? structs.get("nmethod::_immutable_data") : 0;
    mutableData = tablesOutside ? structs.get("CodeBlob::_mutable_data") : 0;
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
    long tables = tablesOutside ? memory.word(at + immutableData) : at;
    nmethod.pcs = tables + memory.i32(at + pcs);
    nmethod.pcCount = (int) ((memory.i32(at + pcsEnd) - memory.i32(at + pcs)) / pcSize);
    nmethod.scopes = address(at, scopes, tables);
    nmethod.scopesEnd = tables + memory.i32(at + scopesEnd);
    nmethod.metadata =
        (tablesOutside ? memory.word(at + mutableData) : at) + memory.i32(at + metadata);
    nmethod.deoptHandler = address(at, deopt, at);
    nmethod.deoptMethodHandleHandler = address(at, deoptMethodHandle, at);
    nmethod.stubs = at + memory.i32(at + stubs);
    nmethod.originalPcOffset = memory.i32(at + originalPc);
    nmethod.tier = memory.u8(at + tier);
    nmethod.osr = memory.i32(at + entryBci) != INVOCATION_ENTRY_BCI;
    seen.put(at, nmethod);
    upkeep.inserted(1);
    return nmethod;
  }

  private long address(long nmethod, long field, long base) {
    return tablesOutside ? base + memory.i32(nmethod + field) : memory.word(nmethod + field);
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
    int low = 0;
    int high = nmethod.pcCount;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (nmethod.blob.codeStart() + memory.i32(nmethod.pcs + middle * pcSize + pcOffset) < pc) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    // A scope is the offset of its caller's scope, which is 0 for none, a method's index from 1,
    // and a bci.
    int scope = low >= nmethod.pcCount ? 0 : memory.i32(nmethod.pcs + low * pcSize + pcScope);
    List<Frame> frames = new ArrayList<>(2);
    while (scope != 0) {
      Unreadable.within(frames.size(), 0, MAX_INLINING);
      ints.position =
          nmethod.scopes + Unreadable.within(scope, 1, nmethod.scopesEnd - nmethod.scopes);
      scope = ints.unsigned();
      int index = Unreadable.within(ints.unsigned(), 1, 1 << 20);
      int bci = ints.unsigned() + INVOCATION_ENTRY_BCI;
      frames.add(
          methods
              .read(memory.word(nmethod.metadata + 8L * (index - 1)), sample)
              .frame(FrameKind.COMPILED, Math.max(bci, 0), scope != 0, nmethod.tier));
    }
    return frames.isEmpty() ? outermost(nmethod, sample) : frames;
  }
}
