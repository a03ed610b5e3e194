package io.stackweave.internal.locks;

import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.code.JavaClass;
import io.stackweave.internal.hotspot.tables.Symbols;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the class whose initialization a thread waits for, and the thread that runs it. From JDK 11
 * on a JavaThread points to that class, in a field that no table exports. But no other field points
 * to a class that another live thread is initializing.
 */
public final class ClassInitializers {
  private static final long LOWEST_POINTER = 1 << 16;
  private static final long HIGHEST_POINTER = 1L << 52;

  private final Memory memory;
  private final Symbols symbols;
  private final long firstField, lastField, threadState, blocked;
  private final long initThread, initState, beingInitialized, name;

  public ClassInitializers(HotSpot vm) {
    memory = vm.memory();
    VmStructs structs = vm.threads().structs();
    symbols = new Symbols(memory, structs);
    firstField = structs.get("JavaThread::_anchor");
    lastField = structs.get("sizeof JavaThread") - Long.BYTES;
    threadState = structs.get("JavaThread::_thread_state");
    blocked = structs.get("_thread_blocked");
    initThread = structs.get("InstanceKlass::_init_thread");
    initState = structs.get("InstanceKlass::_init_state");
    beingInitialized = structs.get("InstanceKlass::being_initialized");
    name = structs.get("Klass::_name");
  }

  /** A class, by its address and as {@link Class#getName} spells it. */
  public record Initializing(long klass, String name) {}

  public Optional<Initializing> awaitedBy(
      ThreadTable.Entry thread, Supplier<List<ThreadTable.Entry>> threads) {
    long[] fields = new long[(int) ((lastField - firstField) / Long.BYTES) + 1];
    try {
      memory.forget();
      if (memory.i32(thread.address() + threadState) != blocked) {
        return Optional.empty();
      }
      Arrays.setAll(fields, i -> memory.word(thread.address() + lastField - (long) Long.BYTES * i));
    } catch (Unreadable endedMeanwhile) {
      return Optional.empty();
    }
    for (long klass : fields) {
      LockOwner owner = mayBeClass(klass, thread) ? ownerOf(klass, threads) : null;
      if (owner != null && owner.ownTid() != thread.ownTid()) {
        try {
          String text = symbols.text(memory.word(klass + name));
          return Optional.of(new Initializing(klass, JavaClass.of(text, "", "").name()));
        } catch (Unreadable noClass) {
          // A later field may be one.
        }
      }
    }
    return Optional.empty();
  }

  /** Null once the class is initialized, and for an address that is no class. */
  public @Nullable LockOwner ownerOf(long klass, Supplier<List<ThreadTable.Entry>> threads) {
    try {
      if (memory.counter(klass + initState, 1) != beingInitialized) {
        return null;
      }
      long named = memory.counter(klass + initThread, Long.BYTES);
      for (ThreadTable.Entry thread : threads.get()) {
        if (thread.address() == named) {
          return new LockOwner(
              thread.ownTid(), 0, new LockOwner.Word(klass + initThread, Long.BYTES, named));
        }
      }
    } catch (Unreadable noClass) {
      // Nobody initializes it.
    }
    return null;
  }

  private boolean mayBeClass(long word, ThreadTable.Entry thread) {
    return word >= LOWEST_POINTER
        && word < HIGHEST_POINTER
        && word % Long.BYTES == 0
        && !thread.hasOnStack(word)
        && (word < thread.address() || word > thread.address() + lastField);
  }
}
