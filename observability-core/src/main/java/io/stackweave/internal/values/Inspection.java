package io.stackweave.internal.values;

import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.heap.Stillness;
import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.values.frames.CopiedStack;
import io.stackweave.internal.values.frames.FrameReader;
import io.stackweave.internal.values.frames.HeapLook;
import io.stackweave.internal.values.frames.JavaFrame;
import io.stackweave.internal.values.pools.PoolKind;
import io.stackweave.internal.values.pools.PoolSearch;
import io.stackweave.internal.values.text.ValueReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Looks into the frames of one snapshot, from any target. A snapshot shows it each stack that it
 * keeps, and takes all of them again for as long as it asks. Unless values are wanted or a thread
 * waits for a pool, it reads only the names of each stack's top frames.
 */
public final class Inspection {
  private static final int SMALL_BATCH = 4;

  private final @Nullable HotSpot vm;
  private final Scope scope;
  private @Nullable Stillness stillness;
  private @Nullable Readers readers;
  private @Nullable ValueReader values;
  private String problem = "";
  private long copiedIn = Stillness.MOVING;

  /**
   * What a snapshot is of.
   *
   * @param allThreads whether no thread is left out by its name
   * @param runs false for a core file, and for a process that is stopped
   * @param limitBytes the heap that it may take
   */
  public record Scope(boolean values, boolean allThreads, boolean runs, long limitBytes) {}

  private record Readers(FrameReader frames, HeapLook look, PoolSearch pools) {}

  public Inspection(@Nullable HotSpot vm, Scope scope) {
    this.vm = vm;
    this.scope = scope;
    try {
      if (vm == null || vm.zero() != null) {
        problem = "its frames are not understood";
      } else {
        stillness = new Stillness(vm.memory(), vm.threads().structs(), vm.facts(), vm.flags());
      }
    } catch (UnsupportedVmException | Unreadable notDescribed) {
      problem = String.valueOf(notDescribed.getMessage());
    }
  }

  /** Says that every stack that it will see from now on is copied after this call. */
  public void beforeCopies() {
    copiedIn = stillness == null ? Stillness.MOVING : stillness.now();
  }

  /**
   * How many stacks may be copied before it sees them. Variables take time to read, and a copy that
   * waits loses its objects and its code to the collector.
   */
  public int batchSize() {
    return readsAll() ? SMALL_BATCH : Integer.MAX_VALUE;
  }

  private boolean readsAll() {
    return problem.isEmpty() && (scope.values() || (readers != null && readers.pools.wantsAll()));
  }

  /**
   * Replaces what it has of a thread. Returns false if its objects may have moved since the copy.
   *
   * @param thread Java's id; one that has none is ignored
   */
  public boolean see(long thread, CopiedStack stack) {
    PoolKind awaited = PoolKind.awaitedIn(stack.walk());
    Readers ready = thread != 0 && (awaited != null || readsAll()) ? readers() : null;
    if (ready == null) {
      return true;
    }
    List<JavaFrame> frames = scope.values() ? ready.frames.read(stack) : null;
    if (awaited != null || ready.pools.wantsAll()) {
      ready.pools.see(
          thread,
          awaited,
          stack,
          () -> frames != null ? frames : ready.frames.read(stack),
          copiedIn);
    }
    if (frames == null) {
      return true;
    }
    if (values == null) {
      values = new ValueReader(ready.look, scope.limitBytes());
    }
    return values.see(thread, frames, copiedIn, stack.standsStill());
  }

  /** To be asked once all threads have been seen. If it says yes, all are to be taken again. */
  public boolean wantsAnotherRound() {
    if (readers == null || !readers.pools.endRound()) {
      return false;
    }
    values = null;
    return true;
  }

  /** Ends it, and gives the properties and the notes of the snapshot's header. */
  public void finish(BiConsumer<String, String> properties, Consumer<String> notes) {
    if (readers != null) {
      readers.pools.headerProperties().forEach(properties);
    }
    if (values != null) {
      values.finish(notes);
    }
    if (scope.values() && !problem.isEmpty()) {
      notes.accept("This JVM's values cannot be read: " + problem + ".");
    }
  }

  /** After {@link #finish}, all that it has found of a thread. */
  public Map<String, String> propertiesOf(long thread) {
    Map<String, String> properties = new HashMap<>(poolsOf(thread));
    if (values != null) {
      properties.putAll(values.of(thread).toProperties());
    }
    return properties;
  }

  /** The part of that which threads with one stack are likely to share. */
  public Map<String, String> poolsOf(long thread) {
    return readers == null ? Map.of() : readers.pools.propertiesOf(thread);
  }

  private @Nullable Readers readers() {
    if (readers == null && problem.isEmpty() && vm != null && stillness != null) {
      try {
        HeapLook look = new HeapLook(vm, stillness, scope.runs());
        PoolSearch pools = new PoolSearch(vm, look, scope.allThreads(), scope.limitBytes());
        readers = new Readers(new FrameReader(vm), look, pools);
      } catch (UnsupportedVmException | Unreadable notDescribed) {
        problem = String.valueOf(notDescribed.getMessage());
      }
    }
    return readers;
  }
}
