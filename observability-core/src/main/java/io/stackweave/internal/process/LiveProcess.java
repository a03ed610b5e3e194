package io.stackweave.internal.process;

import io.stackweave.Settings;
import io.stackweave.internal.arch.all.Architectures;
import io.stackweave.internal.host.room.ProcessLimits;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.code.CodeCache;
import io.stackweave.internal.hotspot.tables.ProbeStruct;
import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.hotspot.tables.VmFlags;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.hotspot.tables.VmVersion;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.hotspot.threads.VmTables;
import io.stackweave.internal.javathreads.JavaThreadList;
import io.stackweave.internal.javathreads.heap.HeapThreads;
import io.stackweave.internal.javathreads.own.OwnThreads;
import io.stackweave.internal.probe.LibUnwind;
import io.stackweave.internal.probe.Link;
import io.stackweave.internal.probe.LiveMemory;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.target.CodeMapping;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcFolder;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.internal.target.ProcessRoot;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.target.UnwindTables;
import io.stackweave.internal.threads.TaskFiles;
import io.stackweave.internal.threads.VisibleThreads;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A running JVM with the probe in it, made ready to be sampled. It is this process or another, and
 * the engine knows it through nothing else.
 */
public final class LiveProcess {
  private final ProbeCalls probe;
  private final Memory memory;
  private final TaskFiles files;
  private final ProcessLimits limits;
  private final VisibleThreads visibleThreads;
  private final Map<String, Long> symbols;
  private ProcessFacts facts;
  private @Nullable VmTables tables;
  private JavaThreadList threads = JavaThreadList.NONE;
  private String vmName = "JVM";
  private String vmProblem = "";
  private long impreciseUpTo;

  private LiveProcess(ProbeCalls probe, ProcFolder folder, ProcessLimits limits, long pid) {
    visibleThreads = new VisibleThreads((int) pid, probe.pid() == pid);
    this.probe = probe;
    this.limits = limits;
    memory = new Memory(probe.link().memory());
    files = new TaskFiles(folder);
    symbols = new HashMap<>(probe.loaderSymbols());
    facts = factsOf(0);
  }

  /** This process. Throws {@link IllegalStateException} if the probe cannot be loaded. */
  public static LiveProcess open(Settings settings, long cacheBytes) {
    Probe probe = Probe.load(settings);
    LiveProcess process =
        new LiveProcess(probe.calls(), ProcFolder.OWN, ProcessLimits.OWN, probe.calls().pid());
    process.facts = process.factsOf(Runtime.version().feature());
    process.connect(Path::of, cacheBytes);
    process.keepResident(probe.memory());
    process.threads = new OwnThreads(process.tables);
    return process;
  }

  /** The process at the other end of a link. */
  public static LiveProcess behind(Link link, long pid, long cacheBytes) {
    ProbeCalls probe = new ProbeCalls(link);
    ProcFolder direct = ProcFolder.at("/proc/" + pid + "/");
    LiveProcess process =
        new LiveProcess(
            probe,
            new ProbedFolder(direct, probe, probe.pid() == pid),
            ProcessLimits.of(Path.of("/proc/" + pid)),
            pid);
    process.connect(new ProcessRoot(pid)::locate, cacheBytes);
    if (process.tables != null) {
      process.threads = new HeapThreads(process.tables, probe.spanTable());
    }
    return process;
  }

  public ProbeCalls probe() {
    return probe;
  }

  /** For the walker's thread. */
  public Memory memory() {
    return memory;
  }

  public TaskFiles files() {
    return files;
  }

  public VisibleThreads visibleThreads() {
    return visibleThreads;
  }

  public ProcessLimits limits() {
    return limits;
  }

  public ProcessFacts facts() {
    return facts;
  }

  /** Null if only native frames can be shown; {@link #vmProblem} then says why. */
  public @Nullable VmTables tables() {
    return tables;
  }

  public @Nullable HotSpot vm() {
    return tables == null ? null : tables.hotSpot();
  }

  public String vmName() {
    return vmName;
  }

  public String vmProblem() {
    return vmProblem;
  }

  /** The last compile id from before the JIT recorded inlining at every instruction. */
  public long impreciseUpTo() {
    return impreciseUpTo;
  }

  public JavaThreadList threads() {
    return threads;
  }

  /** The addresses of its JavaThreads now. */
  public long[] vmThreads() {
    return tables == null
        ? new long[0]
        : tables.threads().read().stream().mapToLong(ThreadTable.Entry::address).toArray();
  }

  /** A new reader of its native modules' unwind tables. */
  public UnwindTables unwindTables() {
    return new LibUnwind(memory, facts.architecture());
  }

  private ProcessFacts factsOf(int release) {
    return new ProcessFacts(Architectures.ofThisProcess(), release, symbols, files::maps);
  }

  private void connect(Function<String, Path> locator, long cacheBytes) {
    try {
      Libjvm libjvm =
          Libjvm.among(CodeMapping.parse(files.maps()))
              .orElseThrow(() -> new UnsupportedVmException("it has no libjvm.so"));
      symbols.putAll(libjvm.symbols(memory, locator.apply(libjvm.mapping().path())));
      VmStructs structs = VmStructs.read(memory, facts);
      VmVersion version = VmVersion.read(memory, structs);
      vmName = version.name();
      facts = factsOf(version.release());
      VmTables read = VmTables.read(memory, facts, structs, cacheBytes);
      if (!probe.connect(layouts(read, libjvm))) {
        throw new UnsupportedVmException("the probe cannot find its threads");
      }
      tables = read;
      impreciseUpTo = recordAllInlining(read.hotSpot());
    } catch (UnsupportedVmException e) {
      vmProblem = String.valueOf(e.getMessage());
    } catch (Unreadable | BadFileException e) {
      vmProblem =
          String.valueOf(new UnsupportedVmException("its tables cannot be read").getMessage());
    }
  }

  private static List<ProbeStruct> layouts(VmTables tables, Libjvm libjvm) {
    HotSpot vm = tables.hotSpot();
    return List.of(
        vm.probeLayout(libjvm.mapping().start()),
        tables.objects().forProbe(tables.threads().read()),
        vm.heap().forProbe(),
        vm.continuations().forProbe());
  }

  /** Without DebugNonSafepoints, an inlined leaf's samples go to the nearest call. */
  private long recordAllInlining(HotSpot vm) {
    long turnedOnAt = probe.recordInlining();
    memory.forget();
    boolean off = !vm.flags().find("DebugNonSafepoints").map(VmFlags.Flag::on).orElse(true);
    return off ? Long.MAX_VALUE : Math.max(0, turnedOnAt);
  }

  /** What is never unmapped can be read with no system call. Half of a young JVM's time is here. */
  private void keepResident(LiveMemory own) {
    HotSpot vm = vm();
    if (vm == null) {
      return;
    }
    Libjvm.among(CodeMapping.parse(files.maps()))
        .map(Libjvm::mapping)
        .ifPresent(code -> own.keepResident(code.start(), code.limit() - code.start(), 0));
    for (CodeCache.Space space : vm.codeCache().spaces()) {
      own.keepResident(space.start(), space.end() - space.start(), space.committedEndAt());
    }
    for (int counter = 0; counter < SampleRecord.STAMP_COUNT; counter++) {
      if (vm.stamps().address(counter) != 0) {
        own.keepResident(vm.stamps().address(counter), vm.stamps().size(counter), 0);
      }
    }
  }
}
