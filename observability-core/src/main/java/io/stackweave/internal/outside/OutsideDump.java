package io.stackweave.internal.outside;

import io.stackweave.Event;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.DeferredSample;
import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.properties.Troubles;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.hotspot.JavaThreads;
import io.stackweave.internal.hotspot.threads.ThreadWords.Safepoint;
import io.stackweave.internal.locks.DumpThread;
import io.stackweave.internal.locks.Holding;
import io.stackweave.internal.locks.LockGraph;
import io.stackweave.internal.locks.LockOwner;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.locks.WaitReader;
import io.stackweave.internal.outside.DumpedThread.Look;
import io.stackweave.internal.outside.access.Access;
import io.stackweave.internal.outside.access.Activity;
import io.stackweave.internal.queues.QueueSnapshot;
import io.stackweave.internal.threads.DescriptorCensus;
import io.stackweave.internal.threads.KernelStacks;
import io.stackweave.internal.threads.KernelWaits;
import io.stackweave.internal.threads.SystemCall;
import io.stackweave.internal.values.Inspection;
import io.stackweave.internal.virtual.LiveWaits;
import io.stackweave.internal.virtual.TakenStack;
import io.stackweave.internal.virtual.VirtualSnapshot;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One stack from each thread. They are copied in batches, so that they lie close in time. */
final class OutsideDump {
  private static final long BATCH_BYTES = 16 << 20;
  private static final long PAUSE_NANOS = 2_000_000;
  private static final int PAUSES = 100;

  final WaitReader waits;
  final Inspection inspection;

  private final OutsideJvm jvm;
  private final Access access;
  private final Recorder recorder;
  private final Collector collector;
  private final WaitReader.@Nullable Vm readers;
  private final KernelWaits kernel;
  private final KernelStacks kernelStacks;
  private final boolean allKernelStacks;
  private final @Nullable OutsideThread crashed;
  private final Map<OutsideThread, DumpedThread> threads = new LinkedHashMap<>();
  private final Map<Integer, DumpedThread> byOwnTid = new HashMap<>();
  private final Map<Long, DumpedThread> byJavaId = new HashMap<>();
  private final Map<OutsideThread, Waits> inKernel = new HashMap<>();
  private final Set<OutsideThread> notStopped = new HashSet<>();
  private final Set<OutsideThread> atSafepoint = new HashSet<>();
  private Map<String, String> crash = Map.of();
  private final Set<Long> mounted = new HashSet<>();
  private @Nullable VirtualSnapshot virtual;
  private int pausesLeft = PAUSES;

  OutsideDump(OutsideJvm jvm, Recorder recorder, Inspection inspection, boolean allKernelStacks)
      throws IOException {
    this.allKernelStacks = allKernelStacks;
    kernelStacks = jvm.access.files().kernelStacks();
    this.inspection = inspection;
    this.jvm = jvm;
    this.recorder = recorder;
    access = jvm.access;
    collector = recorder.collector;
    if (access.isLive() && !access.isStopped()) {
      recorder.javaThreads.awaitReadable();
    }
    if (jvm.roster.refresh(true).isEmpty()) {
      throw new IOException(access.name() + " has ended");
    }
    readers = jvm.vm == null ? null : WaitReader.Vm.of(jvm.vm.hotSpot(), jvm.vm.objects());
    waits = new WaitReader(jvm.memory(), access::maps, readers, jvm.roster::entries);
    kernel = new KernelWaits(jvm.memory(), access.files());
    crashed = Crash.thread(jvm).orElse(null);
  }

  Recording take(String globs) throws IOException {
    jvm.roster.threads().forEach(this::enlist);
    ThreadFilter filter = new ThreadFilter(globs);
    List<OutsideThread> wanted =
        jvm.roster.threads().stream()
            .filter(thread -> filter.takes(thread.name()))
            .sorted(Comparator.comparing(thread -> !thread.equals(crashed)))
            .toList();
    openModulesAhead(wanted);
    inspection.beforeCopies();
    copy(wanted);
    List<DumpThread> all = new ArrayList<>(threads.values());
    if (recorder.javaThreads.hasVirtual()) {
      virtual =
          new VirtualSnapshot(
              filter,
              collector,
              recorder.unmountedStacks(),
              new LiveWaits(jvm.hotSpot(), jvm.memory(), access::maps, recorder.javaThreads),
              new Carriers(),
              inspection,
              jvm.hotSpot());
      all.addAll(virtual.readUnmounted(() -> {}));
    }
    if (inspection.wantsAnotherRound()) {
      return new OutsideDump(jvm, recorder, inspection, allKernelStacks).take(globs);
    }
    LockGraph locks = new LockGraph(all, this::holderOf);
    inspection.beforeCopies();
    while (locks.findHolders() && access.isLive() && !access.isStopped()) {
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    locks.finish(collector::note);
    inspection.finish(collector::describeCapture, collector::note);
    if (access.isStopped()) {
      collector.describeCapture(Troubles.STOPPED, "true");
    }
    addAll(wanted, locks);
    if (virtual != null) {
      virtual.finish(locks);
    }
    QueueSnapshot.addTo(collector, jvm.vm, filter, access.isLive());
    if (!collector.hasThreads()) {
      collector.note("No thread's name matches \"" + globs + "\".");
    }
    DescriptorCensus.take(access.files())
        .ifPresent(open -> open.toProperties().forEach(collector::describeCapture));
    return recorder.finish(
        new InterruptGenerator(Event.SNAPSHOT, 0),
        access.isLive() ? "read from outside" : "read from the core file " + access.name());
  }

  /** Nearly all stacks share libjvm and libc, whose files can be read while threads are copied. */
  private void openModulesAhead(List<OutsideThread> threads) {
    threads.stream()
        .filter(thread -> thread.java != null && !access.runs(thread.tid))
        .findFirst()
        .map(sleeper -> jvm.sample(sleeper, false))
        .ifPresent(copy -> recorder.openModules(recorder.walk(copy.sample())));
  }

  private void enlist(OutsideThread thread) {
    DumpedThread dumped = new DumpedThread(thread, this, jvm);
    threads.put(thread, dumped);
    byOwnTid.put(thread.entry == null ? access.ownTid(thread.tid) : thread.entry.ownTid(), dumped);
    byJavaId.put(thread.javaId(), dumped);
  }

  private void copy(List<OutsideThread> wanted) {
    Map<OutsideThread, ThreadSample> running = jvm.sampleRunning(wanted);
    Map<DumpedThread, Look> batch = new LinkedHashMap<>();
    long bytes = 0;
    for (OutsideThread thread : wanted) {
      DumpedThread dumped = Objects.requireNonNull(threads.get(thread));
      ThreadSample taken = running.get(thread);
      if (taken != null) {
        Activity activity = access.activity(thread.tid);
        thread.cpuNanos = activity == null ? -1 : activity.cpuNanos();
      }
      // Whichever virtual thread a running one carried may have left since, so that is not asked.
      Look look =
          taken == null ? dumped.look(false, List.of()) : dumped.ofRunning(taken, 0, Set.of());
      if (look != null) {
        batch.put(dumped, look);
        bytes += look.copy() == null ? 0 : look.copy().sample().stackLength();
      }
      if (bytes > BATCH_BYTES || batch.size() >= inspection.batchSize()) {
        batch.forEach((one, its) -> one.keep(its, List.of()));
        batch.clear();
        bytes = 0;
        if (running.isEmpty()) {
          inspection.beforeCopies();
        }
      }
    }
    batch.forEach((one, its) -> one.keep(its, List.of()));
  }

  /** The result is valid until the next walk. */
  Walk walk(@Nullable ThreadSample copy) {
    return copy == null ? new Walk().only(Gap.NO_ANSWER) : recorder.walk(copy.sample());
  }

  /** Notes all that a thread's newest copy tells. */
  DeferredSample record(OutsideThread thread, Walk walk, Look look) {
    ThreadSample copy = look.copy();
    int stack = collector.stackOf(withKernelFrames(thread, walk, look));
    if (thread.equals(crashed)) {
      crash = Crash.describe(jvm, thread, walk);
    }
    SystemCall call = copy == null ? null : copy.call();
    inKernel.put(thread, call == null ? Waits.NONE : kernel.describe(thread.tid, call, () -> true));
    if (copy != null && copy.safepoint() == Safepoint.REACHED) {
      atSafepoint.add(thread);
    }
    if (holdsUpSafepoint(copy)) {
      notStopped.add(thread);
    }
    mounted.add(look.mountedId());
    long time = copy != null && access.isLive() ? copy.sample().time() : collector.startNanos();
    return new DeferredSample(stack, time, look.state(), null, look.mountedId());
  }

  /** Adds where the thread sleeps in the kernel, if it has not run since its copy. */
  private Walk withKernelFrames(OutsideThread thread, Walk walk, Look look) {
    ThreadSample copy = look.copy();
    SystemCall call = copy == null ? null : copy.call();
    // One that could not be stopped is in a sleep that nothing ends, such as a wait for a page.
    Activity before = copy == null ? access.activity(thread.tid) : look.asleepAt();
    if (before == null || !(allKernelStacks || call == null || KernelStacks.isTelling(call))) {
      return walk;
    }
    if (copy == null && access.runs(thread.tid)) {
      return walk;
    }
    List<Place> frames = kernelStacks.of(thread.tid);
    return frames.isEmpty() || !before.equals(access.activity(thread.tid))
        ? walk
        : KernelStacks.join(frames, walk, 0, new Walk());
  }

  /** Our own stop may have woken a thread, so it gets time to find a core and sleep again. */
  void letFallAsleep(OutsideThread thread) {
    for (; pausesLeft > 0 && access.runs(thread.tid); pausesLeft--) {
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }

  /** A virtual thread's locks go to its carrier, if it is on one. */
  private @Nullable DumpThread holderOf(Holding holding) {
    LockOwner owner = holding.owner();
    if (owner.javaId() == 0) {
      return byOwnTid.get(owner.ownTid());
    }
    if (byJavaId.containsKey(owner.javaId()) || readers == null) {
      return byJavaId.get(owner.javaId());
    }
    DumpThread unmounted = virtual == null ? null : virtual.find(owner.javaId());
    if (unmounted != null) {
      return unmounted;
    }
    return jvm.roster.entries().stream()
        .filter(entry -> readers.monitors().runs(entry, owner.javaId()))
        .findFirst()
        .map(entry -> byOwnTid.get(entry.ownTid()))
        .orElse(null);
  }

  private void addAll(List<OutsideThread> wanted, LockGraph locks) {
    // A safepoint usually comes within a millisecond. A thread that still keeps it away is stuck.
    notStopped.removeIf(thread -> !holdsUpSafepoint(jvm.sample(thread, false)));
    for (OutsideThread thread : wanted) {
      DumpedThread dumped = Objects.requireNonNull(threads.get(thread));
      DeferredSample sample = dumped.sample();
      if (sample != null) {
        Map<String, String> properties =
            locks.waitsOf(dumped, inKernel.getOrDefault(thread, Waits.NONE)).toProperties();
        properties.putAll(inspection.propertiesOf(thread.javaId()));
        if (notStopped.contains(thread)) {
          properties.put(Troubles.NOT_STOPPED, "true");
        }
        if (thread.equals(crashed)) {
          properties.putAll(crash);
        }
        sample.addTo(collector, thread);
        collector.describe(thread, properties);
      }
    }
    if (!notStopped.isEmpty()) {
      collector.note(
          "The JVM is waiting for all Java threads to stop at a safepoint, and runs no other Java"
              + " code until then. The threads that have not stopped come first.");
    } else if (!atSafepoint.isEmpty() && atSafepoint.size() == inKernel.size()) {
      collector.note(
          "The JVM had stopped all Java threads at a safepoint, as it does for a collection. The"
              + " stack of the VM Thread shows what for.");
    }
  }

  private boolean holdsUpSafepoint(@Nullable ThreadSample copy) {
    if (copy == null || copy.safepoint() != Safepoint.AWAITED || jvm.vm == null) {
      return false;
    }
    JavaThreads threads = jvm.vm.hotSpot().threads();
    boolean arrived = threads.queuesAtSafepoint() && copy.call() != null && copy.call().isFutex();
    return !arrived && threads.holdsUpSafepoint(copy.sample());
  }

  /** A virtual thread that gets onto a carrier during the dump keeps the stack that it had. */
  private final class Carriers implements VirtualSnapshot.Carriers {
    @Override
    public String nameOf(long carrierId) {
      return Objects.requireNonNull(byJavaId.get(carrierId)).thread.name();
    }

    @Override
    public boolean shows(long virtualId) {
      return mounted.contains(virtualId);
    }

    @Override
    public @Nullable LockWait waitOf(long carrierId) {
      return null;
    }

    @Override
    public void ask(long carrierId, List<Holding> holdings, TakenStack.Answer answer) {}
  }
}
