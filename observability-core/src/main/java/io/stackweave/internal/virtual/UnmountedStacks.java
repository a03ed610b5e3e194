package io.stackweave.internal.virtual;

import io.stackweave.internal.hotspot.Continuations;
import io.stackweave.internal.hotspot.Continuations.Field;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.target.FrozenStack;
import io.stackweave.internal.target.SampleBuilder;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.SampleWalker;
import io.stackweave.internal.walker.VirtualWalks;
import io.stackweave.internal.walker.Walk;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The stack of a virtual thread that is on no carrier. Its chunks are copied, and walked as those
 * of a mounted thread are. The thread is not held, so it may run at any moment: a copy counts only
 * if a second one, after the stamps were read, is the same, and the thread is on no carrier before,
 * between and after. For the walker's thread.
 */
public final class UnmountedStacks {
  private static final int MAX_WORDS = 1 << 17;
  private static final int TORN = -1;

  private final SampleWalker walker;
  private final @Nullable Chunks chunks;
  private final VirtualWalks walks = new VirtualWalks();
  private final long[] stampAddresses = new long[SampleRecord.STAMP_COUNT];
  private final int[] stampValues = new int[SampleRecord.STAMP_COUNT];
  private long[] words = new long[1024];
  private long[] firstCopy = new long[words.length];
  private boolean cut;
  private @Nullable SampleRecord stamped;

  /** Offsets in a Continuation and in a StackChunk. */
  private record Chunks(
      HotSpot vm, int tail, int parent, int size, int sp, int bottom, int arguments, int stack) {
    static Chunks of(HotSpot vm, Continuations layout) {
      return new Chunks(
          vm,
          layout.offset(Field.TAIL),
          layout.offset(Field.CHUNK_PARENT),
          layout.offset(Field.CHUNK_SIZE),
          layout.offset(Field.CHUNK_SP),
          layout.offset(Field.CHUNK_BOTTOM),
          layout.offset(Field.CHUNK_ARGUMENTS),
          layout.offset(Field.CHUNK_STACK));
    }
  }

  /** Without a VM whose chunks can be read, it asks the JDK for each stack. */
  public UnmountedStacks(@Nullable HotSpot vm, SampleWalker walker) {
    this.walker = walker;
    chunks =
        vm != null && vm.continuations().areReadable() ? Chunks.of(vm, vm.continuations()) : null;
  }

  /**
   * Returns null if the thread is on a carrier, or has ended. The result is valid until the next
   * walk. The stack of one that is ready to run ends in a frame that says so.
   */
  public @Nullable Walk walk(Thread thread, boolean runnable) {
    return walk(thread, runnable, () -> {});
  }

  /** The same, and runs something while the thread is where the result shows it. */
  @Nullable Walk walk(Thread thread, boolean runnable, Runnable meanwhile) {
    Object continuation = VirtualThreads.continuationOf(thread);
    if (continuation == null || VirtualThreads.carrierOf(thread) != null) {
      return null;
    }
    if (chunks == null) {
      meanwhile.run();
      return askJdk(thread, runnable);
    }
    int length = copy(chunks, continuation);
    long[] first = words;
    words = firstCopy;
    firstCopy = first;
    SampleRecord when = stamp(chunks.vm());
    meanwhile.run();
    VarHandle.acquireFence();
    if (length == TORN
        || VirtualThreads.carrierOf(thread) != null
        || copy(chunks, continuation) != length
        || !Arrays.equals(first, 0, length, words, 0, length)
        || VirtualThreads.carrierOf(thread) != null) {
      return null;
    }
    if (length == 0) {
      return runnable && thread.isAlive() ? walks.notStarted() : null;
    }
    Walk frozen = walker.walkFrozen(when, words, length, cut);
    if (frozen == null) {
      return askJdk(thread, runnable);
    }
    // Where no monitor preempts a thread, any other top is what a running one has not yet thawed.
    boolean preempts = !chunks.vm().continuations().monitorsPin();
    return preempts || VirtualWalks.startsAtYield(frozen) ? walks.waiting(frozen, runnable) : null;
  }

  /** Java frames alone, wherever the thread is; null if it has ended. It holds the thread. */
  @Nullable Walk askJdk(Thread thread, boolean waitsForCarrier) {
    StackTraceElement[] trace = thread.getStackTrace();
    if (trace.length == 0) {
      return waitsForCarrier && thread.isAlive() ? walks.notStarted() : null;
    }
    return walks.waiting(VirtualWalks.of(trace), waitsForCarrier);
  }

  /** Fills the words as {@link FrozenStack} wants them. Returns their number. */
  private int copy(Chunks layout, Object continuation) {
    int length = 0;
    cut = false;
    for (Object chunk = Internals.reference(continuation, layout.tail());
        chunk != null && !cut;
        chunk = Internals.reference(chunk, layout.parent())) {
      int size = Internals.int32(chunk, layout.size());
      int from = Internals.int32(chunk, layout.sp()) - FrozenStack.LINK_WORDS;
      int to =
          layout.bottom() != 0
              ? Internals.int32(chunk, layout.bottom())
              : size - Internals.int32(chunk, layout.arguments());
      // A chunk's size never changes, so these bounds keep every read inside it.
      if (from < 0 || to > size) {
        return TORN;
      }
      if (to - from > FrozenStack.LINK_WORDS) {
        int count = Math.min(to - from, MAX_WORDS - length);
        cut = count + length >= MAX_WORDS;
        if (words.length <= length + count) {
          words = Arrays.copyOf(words, Math.min(MAX_WORDS, 2 * (length + count)) + 1);
        }
        words[length++] = count;
        Internals.copyWords(chunk, layout.stack() + (long) Long.BYTES * from, words, length, count);
        length += count;
      }
    }
    return length;
  }

  /** A record of no stack, with the VM's counters as they are now. */
  private SampleRecord stamp(HotSpot vm) {
    SampleRecord last = stamped;
    if (last != null && stampsHold()) {
      return last;
    }
    SampleBuilder builder = new SampleBuilder(vm.facts().architecture(), 0, new byte[0]);
    for (int counter = 0; counter < SampleRecord.STAMP_COUNT; counter++) {
      long now = vm.stamps().now(counter);
      builder.stamp(counter, now);
      stampAddresses[counter] = vm.stamps().address(counter);
      stampValues[counter] = (int) now;
    }
    stamped = builder.build(0, System.nanoTime());
    return stamped;
  }

  /** It runs for every thread, so it reads the counters directly. They are never unmapped. */
  private boolean stampsHold() {
    VarHandle.acquireFence();
    for (int counter = 0; counter < SampleRecord.STAMP_COUNT; counter++) {
      long address = stampAddresses[counter];
      if (address != 0 && Internals.int32(null, address) != stampValues[counter]) {
        return false;
      }
    }
    return true;
  }
}
