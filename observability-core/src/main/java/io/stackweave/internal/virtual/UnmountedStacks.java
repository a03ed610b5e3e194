package io.stackweave.internal.virtual;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.tables.Continuations;
import io.stackweave.internal.hotspot.tables.Continuations.Field;
import io.stackweave.internal.hotspot.threads.ThreadObjects;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.javathreads.JavaThread.HeapObject;
import io.stackweave.internal.target.FrozenStack;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.SampleBuilder;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.values.frames.CopiedStack;
import io.stackweave.internal.walker.SampleWalker;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.VirtualWalks;
import io.stackweave.internal.walker.stack.Walk;
import java.lang.invoke.VarHandle;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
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
  private final long[] stamps = new long[SampleRecord.STAMP_COUNT];
  private long[] words = new long[1024];
  private long[] firstCopy = new long[words.length];
  private boolean cut;

  /** How many words the last walk was made of; {@link #TORN} if the JDK was asked for it. */
  private int walked = TORN;

  private int walkedWords;
  private @Nullable ThreadObjects objects;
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
  public @Nullable Walk walk(JavaThread thread, boolean runnable) {
    return walk(thread, runnable, () -> {});
  }

  /** The same, and runs something while the thread is where the result shows it. */
  @Nullable Walk walk(JavaThread thread, boolean runnable, Runnable meanwhile) {
    if (!thread.isVirtual() || thread.carrierId() != 0) {
      return null;
    }
    walkedWords = 0;
    if (chunks == null) {
      meanwhile.run();
      return askJdk(thread, runnable);
    }
    int length = copy(chunks, thread);
    long[] first = words;
    words = firstCopy;
    firstCopy = first;
    SampleRecord when = stamp(chunks.vm());
    meanwhile.run();
    VarHandle.acquireFence();
    if (length == TORN
        || thread.carrierId() != 0
        || copy(chunks, thread) != length
        || !Arrays.equals(first, 0, length, words, 0, length)
        || thread.carrierId() != 0) {
      return null;
    }
    // The walker proves what it reads by the stamps as they are now.
    chunks.vm().memory().endReplay();
    walked = length;
    if (length == 0) {
      return runnable && thread.state() != ThreadState.UNKNOWN ? walks.notStarted() : null;
    }
    walkedWords = length;
    Walk frozen = walker.walkFrozen(when, words, length, cut);
    if (frozen == null) {
      return askJdk(thread, runnable);
    }
    // Where no monitor preempts a thread, any other top is what a running one has not yet thawed.
    boolean preempts = !chunks.vm().continuations().monitorsPin();
    return preempts || VirtualWalks.startsAtYield(frozen) ? walks.waiting(frozen, runnable) : null;
  }

  /**
   * Gives threads of another process to an action that walks them. What their walks need is read
   * for all at once, since each read is a system call.
   */
  void together(List<JavaThread> threads, Consumer<JavaThread> action) {
    Chunks layout = chunks;
    if (layout == null) {
      threads.forEach(action);
      return;
    }
    Memory memory = layout.vm().memory();
    memory.rehearse(() -> threads.forEach(thread -> rehearse(layout, thread)));
    for (JavaThread thread : threads) {
      memory.replay();
      try {
        action.accept(thread);
      } finally {
        memory.endReplay();
      }
    }
  }

  private void rehearse(Chunks layout, JavaThread thread) {
    if (thread.carrierId() == 0) {
      thread.parked(thread.state());
      thread.span();
      copy(layout, thread);
      stamp(layout.vm());
    }
  }

  /** A hash of the frames that were walked last, with their variables; 0 if the JDK was asked. */
  long fingerprint() {
    long hash = 0;
    for (int word = 0; word < walkedWords; word++) {
      hash = Long.rotateLeft(hash ^ words[word], 23) * 0x9E3779B97F4A7C15L;
    }
    return hash;
  }

  /** How many collections have begun, each of which may change the fingerprints. */
  long collections() {
    try {
      objects = objects != null || chunks == null ? objects : new ThreadObjects(chunks.vm());
      return objects == null ? 0 : objects.collections();
    } catch (Unreadable ended) {
      return 0;
    }
  }

  /** The last walk, with the copy that it was made of. */
  CopiedStack copyOf(Walk last) {
    return walked == TORN
        ? new CopiedStack(last, null, null, () -> false)
        : new CopiedStack(
            last, stamped, new FrozenStack(LongBuffer.wrap(words, 0, walked), cut), () -> false);
  }

  /** Java frames alone, or a gap where the JDK cannot be asked; null if the thread has ended. */
  @Nullable Walk askJdk(JavaThread thread, boolean waitsForCarrier) {
    walked = TORN;
    StackTraceElement[] trace = thread.trace();
    if (trace == null) {
      return thread.state() == ThreadState.UNKNOWN ? null : new Walk().only(Gap.FROZEN_FRAMES);
    }
    if (trace.length == 0) {
      return waitsForCarrier && thread.state() != ThreadState.UNKNOWN ? walks.notStarted() : null;
    }
    return walks.waiting(VirtualWalks.of(trace), waitsForCarrier);
  }

  /** Fills the words as {@link FrozenStack} wants them. Returns their number. */
  private int copy(Chunks layout, JavaThread thread) {
    try {
      HeapObject continuation = thread.continuation();
      return continuation == null ? TORN : copy(layout, continuation);
    } catch (Unreadable moved) {
      return TORN;
    }
  }

  private int copy(Chunks layout, HeapObject continuation) {
    int length = 0;
    int seen = 0;
    cut = false;
    for (HeapObject chunk = continuation.chunk(layout.tail());
        chunk != null && !cut;
        chunk = chunk.chunk(layout.parent())) {
      int size = chunk.int32(layout.size());
      int from = chunk.int32(layout.sp()) - FrozenStack.LINK_WORDS;
      int to =
          layout.bottom() != 0
              ? chunk.int32(layout.bottom())
              : size - chunk.int32(layout.arguments());
      // A chunk's size never changes, so these bounds keep every read inside it.
      if (from < 0 || to > size || ++seen > MAX_WORDS) {
        return TORN;
      }
      if (to - from > FrozenStack.LINK_WORDS) {
        int count = Math.min(to - from, MAX_WORDS - length);
        cut = count + length >= MAX_WORDS;
        if (words.length <= length + count) {
          words = Arrays.copyOf(words, Math.min(MAX_WORDS, 2 * (length + count)) + 1);
        }
        words[length++] = count;
        chunk.copyWords(layout.stack() + (long) Long.BYTES * from, words, length, count);
        length += count;
      }
    }
    return length;
  }

  /** A record of no stack, with the VM's counters as they are now. */
  private SampleRecord stamp(HotSpot vm) {
    for (int counter = 0; counter < stamps.length; counter++) {
      long now = vm.stamps().now(counter);
      stamped = now == stamps[counter] ? stamped : null;
      stamps[counter] = now;
    }
    if (stamped == null) {
      SampleBuilder builder = new SampleBuilder(vm.facts().architecture(), 0, new byte[0]);
      for (int counter = 0; counter < stamps.length; counter++) {
        builder.stamp(counter, stamps[counter]);
      }
      stamped = builder.build(0, System.nanoTime());
    }
    return stamped;
  }
}
