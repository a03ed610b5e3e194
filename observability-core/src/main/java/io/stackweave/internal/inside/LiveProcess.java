package io.stackweave.internal.inside;

import io.stackweave.Settings;
import io.stackweave.internal.arch.all.Architectures;
import io.stackweave.internal.hotspot.CodeCache;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.OutsideVm;
import io.stackweave.internal.hotspot.ProbeStruct;
import io.stackweave.internal.hotspot.Statics;
import io.stackweave.internal.hotspot.ThreadTable;
import io.stackweave.internal.hotspot.UnsupportedVmException;
import io.stackweave.internal.hotspot.VmFlags;
import io.stackweave.internal.hotspot.VmStructs;
import io.stackweave.internal.probe.LibUnwind;
import io.stackweave.internal.probe.LiveMemory;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.symbols.elf.SymbolSearch;
import io.stackweave.internal.target.CodeMapping;
import io.stackweave.internal.target.Image;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.target.UnwindTables;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * This process, made ready to be sampled.
 *
 * @param tables null if only native frames can be shown; {@code vmProblem} then says why
 * @param impreciseUpTo the last compile id from before the JIT recorded inlining at every
 *     instruction
 */
public record LiveProcess(
    ProbeCalls probe,
    Memory memory,
    ProcessFacts facts,
    @Nullable OutsideVm tables,
    String vmProblem,
    long impreciseUpTo) {

  /** Throws {@link IllegalStateException} if the probe cannot be loaded. */
  public static LiveProcess open(Settings settings, long cacheBytes) {
    Probe probe = Probe.load(settings);
    Memory memory = new Memory(probe.memory());
    Map<String, Long> symbols = new HashMap<>(probe.loaderSymbols());
    ProcessFacts facts =
        new ProcessFacts(
            Architectures.ofThisProcess(),
            Runtime.version().feature(),
            symbols,
            ProcessFacts::ownMaps);
    ProbeCalls calls = probe.calls();
    try {
      long libjvmCode = findVmSymbols(probe, memory, symbols);
      OutsideVm tables = OutsideVm.read(memory, facts, VmStructs.read(memory, facts), cacheBytes);
      HotSpot vm = tables.hotSpot();
      List<ProbeStruct> layouts =
          List.of(
              vm.probeLayout(libjvmCode),
              tables.objects().forProbe(tables.threads().read()),
              vm.heap().forProbe(),
              vm.continuations().forProbe());
      if (!calls.connect(layouts)) {
        throw new UnsupportedVmException("the probe cannot find its threads");
      }
      keepResident(probe.memory(), vm);
      return new LiveProcess(calls, memory, facts, tables, "", recordAllInlining(calls, vm));
    } catch (UnsupportedVmException e) {
      return new LiveProcess(calls, memory, facts, null, String.valueOf(e.getMessage()), 0);
    } catch (Unreadable e) {
      String problem = new UnsupportedVmException("its tables cannot be read").getMessage();
      return new LiveProcess(calls, memory, facts, null, String.valueOf(problem), 0);
    }
  }

  public @Nullable HotSpot vm() {
    return tables == null ? null : tables.hotSpot();
  }

  /** The addresses of its JavaThreads now. */
  public long[] javaThreads() {
    return tables == null
        ? new long[0]
        : tables.threads().read().stream().mapToLong(ThreadTable.Entry::address).toArray();
  }

  /** A new reader of its native modules' unwind tables. */
  public UnwindTables unwindTables() {
    return new LibUnwind(memory, facts.architecture());
  }

  private static long findVmSymbols(Probe probe, Memory memory, Map<String, Long> symbols) {
    CodeMapping libjvm =
        CodeMapping.parse(ProcessFacts.ownMaps()).stream()
            .filter(mapping -> mapping.path().endsWith("/libjvm.so"))
            .findFirst()
            .orElseThrow(() -> new UnsupportedVmException("it has no libjvm.so"));
    // It is never unloaded, and half the samples of a JVM that is warming up are in it.
    probe.memory().keepResident(libjvm.start(), libjvm.limit() - libjvm.start(), 0);
    Map<String, Long> exports = probe.exports(libjvm.path(), VmStructs.EXPORTS);
    symbols.putAll(exports);
    long bias = Image.read(memory, libjvm.header()).bias();
    Set<String> wanted = new HashSet<>(Statics.NAMES);
    wanted.addAll(VmStructs.EXPORTS);
    Map<String, Long> inFile = SymbolSearch.find(Path.of(libjvm.path()), wanted);
    // The handler reads these addresses unchecked, so the file must be the one that runs, and not
    // an upgrade.
    if (VmStructs.EXPORTS.stream()
        .allMatch(
            name -> Objects.equals(exports.get(name), bias + inFile.getOrDefault(name, 0L)))) {
      inFile.forEach((name, address) -> symbols.put(name, bias + address));
    }
    return libjvm.start();
  }

  private static void keepResident(LiveMemory memory, HotSpot vm) {
    for (CodeCache.Space space : vm.codeCache().spaces()) {
      memory.keepResident(space.start(), space.end() - space.start(), space.committedEndAt());
    }
    for (int counter = 0; counter < SampleRecord.STAMP_COUNT; counter++) {
      if (vm.stamps().address(counter) != 0) {
        memory.keepResident(vm.stamps().address(counter), vm.stamps().size(counter), 0);
      }
    }
  }

  /** Without DebugNonSafepoints, an inlined leaf's samples go to the nearest call. */
  private static long recordAllInlining(ProbeCalls probe, HotSpot vm) {
    long turnedOnAt = probe.recordInlining();
    boolean off = !vm.flags().find("DebugNonSafepoints").map(VmFlags.Flag::on).orElse(true);
    return off ? Long.MAX_VALUE : Math.max(0, turnedOnAt);
  }
}
