package io.stackweave.internal.inside;

import io.stackweave.Settings;
import io.stackweave.internal.arch.all.Architectures;
import io.stackweave.internal.hotspot.CodeCache;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.Statics;
import io.stackweave.internal.hotspot.UnsupportedVmException;
import io.stackweave.internal.hotspot.VmFlags;
import io.stackweave.internal.hotspot.VmStructs;
import io.stackweave.internal.probe.Layouts;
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
import io.stackweave.internal.target.UnwindTables;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * This process, made ready to be sampled.
 *
 * @param vm null if only native frames can be shown; {@code vmProblem} then says why
 * @param impreciseUpTo the last compile id from before the JIT recorded inlining at every
 *     instruction
 */
public record LiveProcess(
    Probe probe,
    Memory memory,
    ProcessFacts facts,
    @Nullable HotSpot vm,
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
    try {
      findVmSymbols(probe, memory, symbols);
      HotSpot vm = HotSpot.read(memory, facts, cacheBytes);
      ProbeCalls.connectHeap(
          Layouts.toWords(vm.heap().forProbe()), Layouts.toWords(vm.continuations().forProbe()));
      if (!probe.connect(Layouts.toWords(vm.probeLayout()))) {
        throw new UnsupportedVmException("JVMTI does not lead to its threads");
      }
      keepResident(probe.memory(), vm);
      return new LiveProcess(probe, memory, facts, vm, "", recordAllInlining(probe, vm));
    } catch (UnsupportedVmException e) {
      return new LiveProcess(probe, memory, facts, null, String.valueOf(e.getMessage()), 0);
    }
  }

  /** A new reader of its native modules' unwind tables. */
  public UnwindTables unwindTables() {
    return new LibUnwind(memory, facts.architecture());
  }

  private static void findVmSymbols(Probe probe, Memory memory, Map<String, Long> symbols) {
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

  /**
   * Without DebugNonSafepoints, an inlined leaf's samples go to the nearest call. A user's own
   * choice stands.
   */
  private static long recordAllInlining(Probe probe, HotSpot vm) {
    Optional<VmFlags.Flag> flag = vm.flags().find("DebugNonSafepoints");
    if (flag.isEmpty() || flag.get().on()) {
      return 0;
    }
    if (!flag.get().isDefault()) {
      return Long.MAX_VALUE;
    }
    probe.enableFlag(flag.get().address());
    return vm.stamps().address(SampleRecord.COMPILATIONS) == 0
        ? Long.MAX_VALUE
        : vm.stamps().now(SampleRecord.COMPILATIONS);
  }
}
