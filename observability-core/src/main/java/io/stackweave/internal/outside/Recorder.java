package io.stackweave.internal.outside;

import io.stackweave.Settings;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.Counters;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.host.room.ProcessLimits;
import io.stackweave.internal.javathreads.JavaThreadList;
import io.stackweave.internal.javathreads.heap.HeapThreads;
import io.stackweave.internal.probe.LibUnwind;
import io.stackweave.internal.store.CommandNaming;
import io.stackweave.internal.target.LoadedModule;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.virtual.UnmountedStacks;
import io.stackweave.internal.vitals.VitalSigns;
import io.stackweave.internal.vitals.VitalsLog;
import io.stackweave.internal.walker.SampleWalker;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** What a dump and a profile share: the way from samples to a recording. */
final class Recorder implements AutoCloseable {
  private static final String IMPRECISE =
      "The JVM runs without DebugNonSafepoints, so in compiled code that was running, the innermost"
          + " line and inlined frames are those of the nearest call or check. Start the JVM with"
          + " -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints to make them exact.";

  final Collector collector;
  final JavaThreadList javaThreads;
  final VitalSigns vitals;
  private final OutsideJvm jvm;
  private final SampleWalker walker;
  private final CommandNaming naming;
  private final boolean precise;
  private VitalsLog log;

  Recorder(OutsideJvm jvm, Settings settings) {
    this.jvm = jvm;
    javaThreads = jvm.vm == null ? JavaThreadList.NONE : new HeapThreads(jvm.vm, 0);
    LibUnwind tables = new LibUnwind(jvm.memory, jvm.facts().architecture());
    walker =
        new SampleWalker(jvm.memory, jvm.facts(), tables, jvm.hotSpot(), OutsideJvm.CACHE_BYTES);
    walker.prepare();
    naming = new CommandNaming(settings, jvm.access.root(), jvm::locate, true);
    precise = jvm.vm == null || jvm.vm.recordsAllInlining();
    vitals =
        jvm.access.isLive()
            ? VitalSigns.ofProcess(jvm.vm, ProcessLimits.of(Path.of("/proc/" + jvm.access.pid())))
            : VitalSigns.ofCore(jvm.vm, jvm.access.ended().orElseThrow());
    vitals.prepare();
    log = vitals.open(VitalsLog.Use.DUMP);
    collector =
        new Collector(
            Runtime.getRuntime().maxMemory() / 4,
            new Counters(),
            System.nanoTime(),
            jvm.access.ended().orElseGet(Instant::now));
  }

  /** For a profile, which must then give {@link #vitals} its ticks. */
  void watchVitals() {
    log = vitals.open(VitalsLog.Use.PROFILE);
  }

  UnmountedStacks unmountedStacks() {
    return new UnmountedStacks(jvm.hotSpot(), walker);
  }

  /** The result is valid until the next walk. */
  Walk walk(SampleRecord sample) {
    Walk walk = walker.walk(sample);
    if (walk.leafCompileId() != 0 && !precise) {
      collector.note(IMPRECISE);
    }
    return walk;
  }

  /** Opens the files of a stack's modules now, since a container's are gone once it has ended. */
  void openModules(Walk walk) {
    naming.expect(walk);
  }

  Recording finish(InterruptGenerator generator, String reason) {
    vitals.close(log);
    if (javaThreads.hasVirtual()) {
      collector.note(
          "From outside, a virtual thread that is on a carrier is shown under the carrier's name,"
              + " and its older frames may be missing.");
    }
    Place.NativeNames names =
        new Place.NativeNames() {
          @Override
          public List<Frame> frames(LoadedModule module, long address, long start) {
            return naming.symbols().frames(module, address, start);
          }

          /** Naming is what finds out that a library's file is missing. */
          @Override
          public List<String> notes() {
            return Stream.concat(jvm.notes().stream(), naming.symbols().fetchNotes().stream())
                .toList();
          }
        };
    Recording named = collector.finish(1, generator, reason, jvm.origin()).name(names);
    return log.addTo(named, collector.startNanos());
  }

  @Override
  public void close() {
    naming.close();
  }
}
