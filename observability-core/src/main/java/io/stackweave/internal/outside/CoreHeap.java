package io.stackweave.internal.outside;

import io.stackweave.Settings;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.heap.fold.Heaps;
import io.stackweave.internal.heap.fold.Retained;
import io.stackweave.internal.heap.vm.Spaces;
import io.stackweave.internal.heap.vm.StillMemory;
import io.stackweave.internal.heap.vm.VmHeap;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.target.SampleRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The heap in a core file. The JVM need not have been at a safepoint. */
public final class CoreHeap implements StillMemory {
  private final OutsideJvm jvm;

  private CoreHeap(OutsideJvm jvm) {
    this.jvm = jvm;
  }

  /** The root is a folder with the libraries of the machine that the core comes from, or null. */
  public static Recording read(Path core, @Nullable Path root, Settings settings)
      throws IOException {
    try (OutsideJvm jvm = OutsideJvm.ofCore(core, root, settings)) {
      HotSpot vm = jvm.hotSpot();
      if (vm == null) {
        throw new IOException("The core's heap cannot be read. " + String.join(" ", jvm.notes()));
      }
      String collector = Spaces.unknownCollector(vm.flags());
      if (!collector.isEmpty()) {
        throw new IOException(
            "The core's heap cannot be read, because its collector is "
                + collector
                + ", and not G1, Parallel or Serial. Use a heap dump.");
      }
      jvm.roster.refresh(false);
      Instant time = jvm.access.ended().orElse(Instant.EPOCH);
      return Heaps.analyze(
          () -> false,
          scratch -> {
            VmHeap heap =
                new VmHeap(new CoreHeap(jvm), vm.facts(), vm.threads().structs(), scratch);
            return new Retained(heap, scratch)
                .record(new Retained.Taking(jvm.origin(), time, 0, 1, ""));
          });
    } catch (UnsupportedVmException e) {
      throw new IOException("The core's heap cannot be read. " + e.getMessage(), e);
    }
  }

  @Override
  public boolean read(long address, byte[] into, int offset, int length) {
    return jvm.memory().read(address, into, offset, length);
  }

  @Override
  public @Nullable SampleRecord running(ThreadTable.Entry thread) {
    return jvm.copy(thread.ownTid());
  }
}
