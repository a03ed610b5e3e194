package io.stackweave.internal.hotspot;

import com.github.benmanes.caffeine.cache.Cache;
import io.stackweave.internal.hotspot.code.ClassOrigins;
import io.stackweave.internal.hotspot.code.CodeCache;
import io.stackweave.internal.hotspot.code.Interpreter;
import io.stackweave.internal.hotspot.code.MethodReader;
import io.stackweave.internal.hotspot.code.Methods;
import io.stackweave.internal.hotspot.code.Nmethods;
import io.stackweave.internal.hotspot.code.Stubs;
import io.stackweave.internal.hotspot.code.ZeroLayout;
import io.stackweave.internal.hotspot.heap.HeapLayout;
import io.stackweave.internal.hotspot.tables.Continuations;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.ProbeStruct;
import io.stackweave.internal.hotspot.tables.Stamps;
import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.hotspot.tables.VmFlags;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.internal.target.Unreadable;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One VM, as one walker reads it. Each part looks up the fields that it needs when it is made, so
 * an unknown VM is refused here, by the name of what is missing.
 */
public record HotSpot(
    Memory memory,
    ProcessFacts facts,
    VmFlags flags,
    Stamps stamps,
    JavaThreads threads,
    Methods methods,
    CodeCache codeCache,
    Nmethods nmethods,
    Interpreter interpreter,
    Stubs stubs,
    Continuations continuations,
    HeapLayout heap,
    @Nullable ZeroLayout zero) {
  public static HotSpot read(Memory memory, ProcessFacts facts, long cacheBytes) {
    try {
      return read(memory, facts, VmStructs.read(memory, facts), cacheBytes);
    } catch (Unreadable e) {
      throw new UnsupportedVmException("its tables cannot be read");
    }
  }

  public static HotSpot read(
      Memory memory, ProcessFacts facts, VmStructs structs, long cacheBytes) {
    Ledger ledger = new Ledger(memory, structs, facts.release());
    Stamps stamps = new Stamps(memory, structs, facts);
    MethodReader reader = new MethodReader(memory, structs, ledger);
    // Only the Zero VM enters Java through a C++ function, and has no stub to return to.
    boolean isZero = memory.word(structs.get("StubRoutines::_call_stub_return_address")) == 0;
    VmFlags flags = new VmFlags(memory, structs);
    HeapLayout heap = new HeapLayout(memory, structs, facts, flags, ledger);
    ClassOrigins origins = new ClassOrigins(memory, structs, ledger, heap::objects);
    Methods methods = new Methods(reader, origins, stamps, ledger, cacheBytes * 3 / 4);
    CodeCache codeCache = new CodeCache(memory, structs, ledger);
    return new HotSpot(
        memory,
        facts,
        flags,
        stamps,
        new JavaThreads(structs, ledger),
        methods,
        codeCache,
        new Nmethods(memory, structs, ledger, codeCache, methods, stamps, cacheBytes / 4),
        new Interpreter(memory, structs, facts.architecture().patterns(memory)),
        new Stubs(memory, structs, ledger, facts, codeCache),
        new Continuations(memory, structs, facts, ledger),
        heap,
        isZero ? ZeroLayout.find(memory, structs, facts, reader) : null);
  }

  /** A user's own choice for DebugNonSafepoints stands, so the probe gets no address for that. */
  public ProbeStruct probeLayout(long libjvmCode) {
    long inliningFlag =
        flags
            .find("DebugNonSafepoints")
            .filter(flag -> flag.isDefault() && !flag.on())
            .map(VmFlags.Flag::address)
            .orElse(0L);
    return threads.probeLayout(facts, stamps, zero, libjvmCode, inliningFlag);
  }

  public Map<String, Cache<?, ?>> caches() {
    Map<String, Cache<?, ?>> caches = new TreeMap<>(methods.caches());
    caches.put("compiled-methods", nmethods.cache());
    return caches;
  }
}
