package io.stackweave.internal.hotspot.threads;

import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.code.ZeroLayout;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/** The VM's list of Java threads. */
public final class ThreadTable {
  private static final int MAX_THREADS = 1 << 16;
  private static final int ATTEMPTS = 3;

  private final Memory memory;
  private final VmStructs structs;
  private final long osThread, threadId, stackBase, stackSize;

  /**
   * A JavaThread. It is freed when its thread ends, so whatever is read from it later is checked.
   *
   * @param ownTid the kernel's id, as the process itself knows it
   */
  public record Entry(long address, long osThread, int ownTid, long stackLow, long stackTop) {
    public boolean hasOnStack(long pointer) {
      return pointer >= stackLow && pointer < stackTop;
    }
  }

  public ThreadTable(HotSpot vm) {
    memory = vm.memory();
    structs = vm.threads().structs();
    ZeroLayout zero = vm.zero();
    osThread = structs.get("Thread::_osthread");
    threadId = zero == null ? structs.get("OSThread::_thread_id") : zero.threadId();
    stackBase = structs.get("JavaThread::_stack_base");
    stackSize = structs.get("JavaThread::_stack_size");
  }

  /** The threads now. The list is read without its lock, and again if it changed meanwhile. */
  public List<Entry> read() {
    return newerThan(entry -> false);
  }

  /** The threads that have started after the newest known one. It reads no others. */
  public List<Entry> newerThan(Predicate<Entry> known) {
    List<Entry> entries = new ArrayList<>();
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      memory.forget();
      entries.clear();
      try {
        if (structs.has("ThreadsList::_threads")
            ? readArray(entries, known)
            : readChain(entries, known)) {
          break;
        }
      } catch (Unreadable freedMeanwhile) {
        // The last attempt gives the threads that it reached.
      }
    }
    return entries;
  }

  private boolean readArray(List<Entry> entries, Predicate<Entry> known) {
    long head = structs.get("ThreadsSMRSupport::_java_thread_list");
    long list = memory.word(head);
    int count =
        Unreadable.within(memory.i32(list + structs.get("ThreadsList::_length")), 0, MAX_THREADS);
    long array = memory.word(list + structs.get("ThreadsList::_threads"));
    long[] threads = new long[count];
    for (int i = 0; i < count; i++) {
      threads[i] = memory.word(array + (long) Long.BYTES * i);
    }
    boolean unchanged = memory.counter(head, Long.BYTES) == list;
    int newest = count - 1;
    while (newest >= 0 && add(entries, threads[newest], known)) {
      newest--;
    }
    Collections.reverse(entries);
    return unchanged;
  }

  private boolean readChain(List<Entry> entries, Predicate<Entry> known) {
    long next = structs.get("JavaThread::_next");
    int count = 0;
    for (long thread = memory.word(structs.get("Threads::_thread_list"));
        thread != 0 && count < MAX_THREADS;
        thread = memory.word(thread + next), count++) {
      if (!add(entries, thread, known)) {
        return true;
      }
    }
    return count == memory.counter(structs.get("Threads::_number_of_threads"), Integer.BYTES);
  }

  /** Returns false for a known one. */
  private boolean add(List<Entry> entries, long thread, Predicate<Entry> known) {
    try {
      long os = memory.word(thread + osThread);
      long top = memory.word(thread + stackBase);
      long size = memory.word(thread + stackSize);
      Entry entry = new Entry(thread, os, memory.i32(os + threadId), top - size, top);
      if (known.test(entry)) {
        return false;
      }
      entries.add(entry);
    } catch (Unreadable ending) {
      // What is left of it counts as a native thread.
    }
    return true;
  }
}
