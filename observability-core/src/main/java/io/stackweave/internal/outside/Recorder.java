package io.stackweave.internal.outside;

import io.stackweave.Settings;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.CommandNaming;
import io.stackweave.internal.aggregate.Counters;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.hotspot.Continuations;
import io.stackweave.internal.probe.LibUnwind;
import io.stackweave.internal.target.LoadedModule;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.Place;
import io.stackweave.internal.walker.SampleWalker;
import io.stackweave.internal.walker.Walk;
import java.time.Instant;
import java.util.List;

/** What a dump and a profile share: the way from samples to a recording. */
final class Recorder implements AutoCloseable {
  private static final String IMPRECISE =
      "The JVM runs without DebugNonSafepoints, so in compiled code that was running, the innermost"
          + " line and inlined frames are those of the nearest call or check. Start the JVM with"
          + " -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints to make them exact.";

  private static final String VIRTUAL_THREADS =
      "This JVM has run virtual threads. From outside, only those that are on a carrier are shown,"
          + " under the carrier's name, and their older frames may be missing. How many others"
          + " there are is not known.";

  /**
   * "VirtualThread-unblocker" starts with the first of them. This much is the kernel's name too.
   */
  private static final String UNBLOCKER = "VirtualThread-u";

  final Collector collector;
  private final OutsideJvm jvm;
  private final SampleWalker walker;
  private final CommandNaming naming;
  private final boolean precise;

  Recorder(OutsideJvm jvm, Settings settings) {
    this.jvm = jvm;
    LibUnwind tables = new LibUnwind(jvm.memory, jvm.facts().architecture());
    walker =
        new SampleWalker(jvm.memory, jvm.facts(), tables, jvm.hotSpot(), OutsideJvm.CACHE_BYTES);
    walker.prepare();
    naming = new CommandNaming(settings, jvm.access.root(), jvm::locate, true);
    precise = jvm.vm == null || jvm.vm.recordsAllInlining();
    collector =
        new Collector(
            Runtime.getRuntime().maxMemory() / 4,
            new Counters(),
            System.nanoTime(),
            jvm.access.ended().orElseGet(Instant::now));
  }

  /** Where monitors do not pin, the VM prepares its entry at start-up, so that tells nothing. */
  private boolean hasRunVirtualThreads() {
    Continuations continuations = jvm.vm == null ? null : jvm.vm.hotSpot().continuations();
    return continuations != null
        && continuations.enterReturn() != 0
        && (continuations.monitorsPin()
            || jvm.roster.threads().stream().anyMatch(it -> it.name().startsWith(UNBLOCKER)));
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
    if (hasRunVirtualThreads()) {
      collector.note(VIRTUAL_THREADS);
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
            return jvm.notes();
          }
        };
    return collector.finish(1, generator, reason, jvm.origin()).name(names);
  }

  @Override
  public void close() {
    naming.close();
  }
}
