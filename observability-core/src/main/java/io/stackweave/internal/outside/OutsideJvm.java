package io.stackweave.internal.outside;

import io.stackweave.Settings;
import io.stackweave.internal.aggregate.Origin;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.hotspot.tables.VmVersion;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.hotspot.threads.ThreadWords.Safepoint;
import io.stackweave.internal.hotspot.threads.VmTables;
import io.stackweave.internal.locks.LockOwner;
import io.stackweave.internal.outside.access.Access;
import io.stackweave.internal.outside.access.CopyPlan;
import io.stackweave.internal.outside.access.ThreadCopy;
import io.stackweave.internal.outside.core.CoreFile;
import io.stackweave.internal.outside.process.OtherProcess;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.probe.Tracer;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.target.CLibrary;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.internal.target.SampleBuilder;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Target;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.walker.ProcessMemory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Another process or a core file as a target: what the kernel knows, joined with what the VM does.
 */
public final class OutsideJvm implements Target {
  static final long CACHE_BYTES = 32 << 20;

  final Access access;
  final Memory memory;
  final Roster roster;

  /** Null for a core that has lost the VM's tables, and so gives only native frames. */
  final @Nullable VmTables vm;

  private final Tables tables;
  private final boolean onMusl;

  private record Tables(ProcessFacts facts, @Nullable VmTables vm, String vmName, String problem) {}

  private OutsideJvm(Access access) throws IOException {
    this.access = access;
    memory = new Memory(access.memory());
    onMusl = CLibrary.isMusl(access.maps());
    tables = readTables();
    vm = tables.vm();
    roster = new Roster(access, vm);
  }

  /** The message of a failure has the cause and the cure. */
  public static OutsideJvm ofProcess(long pid, Settings settings) throws IOException {
    Probe.load(settings);
    return through(OtherProcess.open(pid));
  }

  /** Likewise. The root is a folder with the libraries of the machine that the core comes from. */
  public static OutsideJvm ofCore(Path core, @Nullable Path root, Settings settings)
      throws IOException {
    Probe.load(settings);
    return through(CoreFile.open(core, root));
  }

  /** Closing the result closes the access, and so does a failure. */
  public static OutsideJvm through(Access access) throws IOException {
    try {
      return new OutsideJvm(access);
    } catch (IOException | RuntimeException e) {
      access.close();
      throw e;
    }
  }

  @Override
  public ProcessMemory memory() {
    return access.memory();
  }

  @Override
  public ProcessFacts facts() {
    return tables.facts();
  }

  @Override
  public List<Location> threads() {
    return roster.refresh(true).stream().map(OutsideThread::toLocation).toList();
  }

  @Override
  public @Nullable SampleRecord copy(int tid) {
    OutsideThread thread = roster.byTid(tid);
    ThreadSample copy = thread == null ? null : sample(thread, true);
    return copy == null ? null : copy.sample();
  }

  @Override
  public Path locate(String path) {
    return access.locate(path);
  }

  @Override
  public void close() {
    access.close();
  }

  /** The VM's tables, if they could be read. */
  public @Nullable HotSpot hotSpot() {
    return vm == null ? null : vm.hotSpot();
  }

  Origin origin() {
    return new Origin(access.host(), access.pid(), tables.vmName());
  }

  /** What a reader should know about all that was read so far. */
  List<String> notes() {
    List<String> notes = new ArrayList<>(access.notes());
    if (onMusl) {
      notes.add(CLibrary.NO_MUSL + " Native frames and the owners of mutexes may be missing.");
    }
    if (vm == null) {
      notes.add("There are no Java frames or thread names. " + tables.problem());
    } else if (vm.objects().areHidden()) {
      notes.add(
          "This JVM's ZGC hides the Java heap from outside, so threads have only the kernel's name"
              + " of 15 bytes, and may lack their Java id, exact state and locks.");
    }
    return notes;
  }

  /** Null if the thread has ended, or cannot be stopped. */
  @Nullable ThreadSample sample(OutsideThread thread, boolean allRegisters) {
    return sample(thread, allRegisters, List.of());
  }

  /** The same, and reads as many of some words with the stack as there is room for. */
  @Nullable ThreadSample sample(
      OutsideThread thread, boolean allRegisters, List<LockOwner.Word> watched) {
    long time = System.nanoTime();
    ThreadCopy copy = access.copy(thread.tid, plan(thread, allRegisters, watched));
    return copy == null ? null : interpret(thread, copy, time, watched);
  }

  /** Of those threads that run, if there are many. It may leave any out. */
  Map<OutsideThread, ThreadSample> sampleRunning(List<OutsideThread> threads) {
    Map<Integer, CopyPlan> plans = new HashMap<>();
    threads.forEach(thread -> plans.put(thread.tid, plan(thread, false, List.of())));
    long time = System.nanoTime();
    Map<Integer, ThreadCopy> copies = access.copyRunning(plans);
    Map<OutsideThread, ThreadSample> samples = new LinkedHashMap<>();
    for (OutsideThread thread : threads) {
      ThreadCopy copy = copies.get(thread.tid);
      if (copy != null) {
        samples.put(thread, interpret(thread, copy, time, List.of()));
      }
    }
    return samples;
  }

  private CopyPlan plan(OutsideThread thread, boolean allRegisters, List<LockOwner.Word> watched) {
    ThreadTable.Entry entry = thread.entry;
    return new CopyPlan(
        LongStream.concat(
                Arrays.stream(vmWords(thread)), watched.stream().mapToLong(LockOwner.Word::address))
            .limit(Tracer.MAX_WORDS)
            .toArray(),
        entry == null ? 0 : entry.stackLow(),
        entry == null ? 0 : entry.stackTop(),
        allRegisters);
  }

  private long[] vmWords(OutsideThread thread) {
    return vm == null ? new long[0] : vm.words().addresses(thread.entry);
  }

  private ThreadSample interpret(
      OutsideThread thread, ThreadCopy copy, long time, List<LockOwner.Word> watched) {
    Set<LockOwner.Word> held = new HashSet<>();
    int first = watched.isEmpty() ? copy.words().length : vmWords(thread).length;
    for (int i = first; i < copy.words().length; i++) {
      if (watched.get(i - first).isIn(copy.words()[i])) {
        held.add(watched.get(i - first));
      }
    }
    ThreadTable.Entry entry = thread.entry;
    SampleBuilder builder = start(copy).badPc(Crash.diedAtBadPc(access, thread.tid, copy));
    boolean isJava = vm != null && entry != null && vm.words().areOf(entry, copy.words());
    if (vm != null) {
      vm.words().stamp(builder, copy.words());
      if (isJava) {
        vm.words().describeJavaThread(builder, copy.words());
      }
    }
    SampleRecord sample = builder.build(thread.tid, time);
    ThreadState byKernel = sample.blocked() ? ThreadState.WAITING : ThreadState.RUNNABLE;
    return new ThreadSample(
        sample,
        copy.call(),
        vm != null && isJava ? vm.hotSpot().threads().state(sample) : byKernel,
        vm != null && isJava ? vm.words().monitor(copy.words()) : 0,
        vm == null ? Safepoint.NONE : vm.words().safepoint(copy.words()),
        held);
  }

  private SampleBuilder start(ThreadCopy copy) {
    SampleBuilder sample =
        new SampleBuilder(access.architecture(), copy.stackStart(), copy.stack())
            .blocked(copy.call() != null && copy.call().number() >= 0)
            .cut(copy.stack().length >= CopyPlan.STACK_LIMIT);
    for (long left = copy.known(); left != 0; left &= left - 1) {
      int number = Long.numberOfTrailingZeros(left);
      sample.register(number, copy.registers()[number]);
    }
    return sample;
  }

  /** A live JVM that cannot be read is refused. Of a dead one, even a little is welcome. */
  private Tables readTables() throws IOException {
    String problem;
    try {
      Map<String, Long> symbols = new JvmSearch(access, memory).symbols();
      VmStructs structs = VmStructs.read(memory, factsOf(0, symbols));
      VmVersion version = VmVersion.read(memory, structs);
      access.expectVm(version.build());
      ProcessFacts facts = factsOf(version.release(), symbols);
      return new Tables(
          facts, VmTables.read(memory, facts, structs, CACHE_BYTES), version.name(), "");
    } catch (IOException | UnsupportedVmException e) {
      problem = String.valueOf(e.getMessage());
    } catch (Unreadable | BadFileException e) {
      problem =
          access.isLive()
              ? access.name() + " is starting or ending, so its JVM cannot be read; try again"
              : "The JVM's own tables are not in the core, or are damaged.";
    }
    if (access.isLive()) {
      throw new IOException(problem);
    }
    return new Tables(factsOf(0, Map.of()), null, "JVM", problem);
  }

  private ProcessFacts factsOf(int release, Map<String, Long> symbols) {
    return new ProcessFacts(access.architecture(), release, symbols, access::maps);
  }
}
