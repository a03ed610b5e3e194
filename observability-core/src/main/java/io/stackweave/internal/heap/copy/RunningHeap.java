package io.stackweave.internal.heap.copy;

import io.stackweave.internal.aggregate.Origin;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.heap.fold.Heaps;
import io.stackweave.internal.heap.fold.Retained;
import io.stackweave.internal.heap.vm.Spaces;
import io.stackweave.internal.heap.vm.VmHeap;
import io.stackweave.internal.host.room.CopyRoom;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Statics;
import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.hotspot.tables.VmFlags;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.process.LiveProcess;
import io.stackweave.internal.target.Memory;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Reads the heap of a running JVM from a frozen copy. It never dumps or collects that heap. */
public final class RunningHeap {
  private static final long KEEP_ALIVE = TimeUnit.SECONDS.toNanos(1);

  private final LiveProcess process;
  private final VmStructs structs;
  private final CopyRoom room;
  private final BooleanSupplier cancelled;
  private @Nullable FrozenCopy copy;
  private long nextSign;

  /** Throws {@link IllegalStateException}, with the reason, if no copy can be frozen. */
  public RunningHeap(LiveProcess process, BooleanSupplier cancelled) {
    this.process = process;
    this.cancelled = cancelled;
    room = new CopyRoom(process.limits());
    HotSpot vm = process.vm();
    if (vm == null) {
      throw refusal("The heap cannot be read. " + process.vmProblem().replaceFirst("\\.$", ""));
    }
    structs = vm.threads().structs();
    String obstacle = obstacle(new Memory(process.probe().link().memory()));
    if (!obstacle.isEmpty()) {
      throw refusal("No frozen copy can be made, because " + obstacle);
    }
  }

  /** On any thread, once. */
  public Recording read(Origin origin, long id, String reason) {
    return Heaps.analyze(
        this::shouldStop,
        scratch -> {
          Instant time = Instant.now();
          try (FrozenCopy frozen = freeze()) {
            copy = frozen;
            Retained retained =
                new Retained(new VmHeap(frozen, process.facts(), structs, scratch), scratch);
            copy = null;
            frozen.close();
            return retained.record(
                new Retained.Taking(origin, time, frozen.pauseNanos(), id, reason));
          } catch (UnsupportedVmException e) {
            throw refusal("The heap cannot be read. " + e.getMessage());
          }
        });
  }

  private FrozenCopy freeze() {
    // Older releases do not import the clock that the probe hooks, and have no virtual threads.
    boolean hasHook = process.facts().release() >= Ledger.OLDEST_INSIDE;
    return new FrozenCopy(
        process.probe().link(),
        hasHook ? process.facts().symbol(Statics.SAFEPOINT_STATE) : 0,
        room.gauges(),
        process.limits().ownMemory());
  }

  private boolean shouldStop() {
    FrozenCopy frozen = copy;
    if (frozen != null && room.isShort()) {
      throw refusal(FrozenCopy.RAN_SHORT);
    }
    if (frozen != null && System.nanoTime() - nextSign > KEEP_ALIVE) {
      nextSign = System.nanoTime();
      frozen.keepAlive();
    }
    return cancelled.getAsBoolean();
  }

  private String obstacle(Memory memory) {
    VmFlags flags = new VmFlags(memory, structs);
    String collector = Spaces.unknownCollector(flags);
    if (!collector.isEmpty()) {
      return "the JVM's collector is " + collector + ", and not G1, Parallel or Serial";
    }
    if (flags.find("AllocateHeapAt").filter(flag -> memory.word(flag.address()) != 0).isPresent()) {
      return "the heap is in a file, which a copy would share";
    }
    if (flags.isOn("UseLargePages") && !flags.isOn("UseTransparentHugePages")) {
      return "the heap is in reserved large pages, of which there may be none for a copy";
    }
    long spare = room.spare();
    return spare >= room.needed()
        ? ""
        : "there is only "
            + Wording.size(Math.max(0, spare))
            + " of memory to spare, and a copy needs at least "
            + Wording.size(room.needed());
  }

  private NoCopyException refusal(String reason) {
    return new NoCopyException(reason, process.limits().ownMemory());
  }
}
