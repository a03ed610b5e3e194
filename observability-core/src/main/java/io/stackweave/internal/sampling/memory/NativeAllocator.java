package io.stackweave.internal.sampling.memory;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.hotspot.HeapRange;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.code.ClassTree;
import io.stackweave.internal.hotspot.code.CodeCache;
import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.hotspot.tables.VmFlags;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.threads.TaskFiles;
import io.stackweave.internal.walker.stack.Walk;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Native memory, as hooks in the libraries' import tables see it. */
public final class NativeAllocator implements Allocator {
  private static final int MAX_NAMES_BYTES = 2048;

  /** Netty has it from this release on, and loads it with the first such buffer. */
  private static final String NETTYS_BUFFER = "CleanerJava24Linker$CleanableDirectBufferImpl";

  private static final int NETTYS_RELEASE = 24;

  private final ProbeCalls probe;
  private final TaskFiles files;
  private final @Nullable HotSpot vm;
  private final CaptureOptions options;
  private HeapRange javaHeap = HeapRange.UNKNOWN;
  private boolean keeping;

  /** As they were just before the hooks were taken out. */
  private long belowPeak;

  private String unseen = "";

  public NativeAllocator(
      ProbeCalls probe, TaskFiles files, @Nullable HotSpot vm, CaptureOptions options) {
    this.probe = probe;
    this.files = files;
    this.vm = vm;
    this.options = options;
  }

  @Override
  public void prepare() {
    if (vm != null) {
      javaHeap = HeapRange.of(vm);
    }
  }

  @Override
  public int start(int channel, boolean keeps) {
    keeping = keeps;
    return probe
        .allocations()
        .nativeStart(channel, keeps ? 1 : 0, javaHeap.start(), javaHeap.bytes());
  }

  @Override
  public void mute(int channel) {
    probe.allocations().nativeMute(channel);
  }

  @Override
  public String leafName(String call) {
    return call;
  }

  @Override
  public int firstCaller(Walk walk, int from) {
    return from;
  }

  /** The probe's callbacks call the JVM, which allocates. */
  @Override
  public boolean isProbes(Walk walk, int from) {
    for (int frame = from; frame < walk.size(); frame++) {
      if (walk.place(frame).sharesModuleWith(walk.place(0))) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void sharesLeft(long[] keys) {
    probe.allocations().nativeSharesLeft(keys);
  }

  @Override
  public void drop(long[] keys) {
    probe.allocations().nativeDrop(keys);
  }

  @Override
  public Optional<Total> total(int channel) {
    ChosenThreads chosen = options.threads().isBlank() ? null : new ChosenThreads(files);
    return vm == null
        ? Optional.empty()
        : Optional.of(new NativeTotal(new Kernel(vm, channel), chosen, options.intervalBytes()));
  }

  @Override
  public void tick() {
    probe.allocations().nativeFollow();
  }

  @Override
  public void conclude(Collector ended) {
    belowPeak = keeping ? probe.allocations().nativeBelowPeak() : 0;
    byte[] names = new byte[MAX_NAMES_BYTES];
    int length = probe.allocations().nativeUnseen(names);
    unseen = new String(names, 0, length, StandardCharsets.UTF_8).strip().replace("\n", ", ");
    if (!unseen.isEmpty()) {
      ended.note(
          "These libraries seem to carry their own allocator, or could not be hooked, so their"
              + " blocks are missing: "
              + unseen
              + ". Memory that such an allocator takes with mmap is shown under the call that made"
              + " it grow.");
    }
    if (nettyPassesTheHooks()) {
      ended.note(
          "Netty's direct buffers are missing, because it calls malloc by its address in this JVM."
              + " Only what they add to the resident size can show, as a gap. With"
              + " --sun-misc-unsafe-memory-access=allow, Netty takes them in a way that is seen.");
    }
  }

  /** A buffer that reuses freed memory adds nothing to the kernel's total, and so leaves no gap. */
  private boolean nettyPassesTheHooks() {
    try {
      return vm != null
          && vm.facts().release() >= NETTYS_RELEASE
          && new ClassTree(vm.memory(), vm.threads().structs()).hasClass(NETTYS_BUFFER);
    } catch (Unreadable | UnsupportedVmException endedOrUnknown) {
      return false;
    }
  }

  private final class Kernel implements NativeTotal.Readings {
    private final int channel;
    private final List<CodeCache.Space> code;

    /** ZGC maps its heap from a file, so none of it is anonymous. */
    private final boolean heapIsAnonymous;

    Kernel(HotSpot hotSpot, int channel) {
      this.channel = channel;
      code = hotSpot.codeCache().spaces();
      heapIsAnonymous = hotSpot.flags().find("UseZGC").filter(VmFlags.Flag::on).isEmpty();
    }

    @Override
    public long anonymousBytes() {
      return probe.allocations().anonymousBytes(channel);
    }

    @Override
    public long managedBytes() {
      if (heapIsAnonymous && javaHeap.bytes() == 0) {
        return -1;
      }
      long bytes =
          heapIsAnonymous
              ? probe.allocations().residentBytes(javaHeap.start(), javaHeap.bytes())
              : 0;
      for (CodeCache.Space space : code) {
        long more = probe.allocations().residentBytes(space.start(), space.end() - space.start());
        bytes = bytes < 0 || more < 0 ? -1 : bytes + more;
      }
      return bytes;
    }

    @Override
    public long belowPeak() {
      return belowPeak;
    }

    @Override
    public boolean hasUnseenAllocator() {
      return !unseen.isEmpty();
    }
  }
}
