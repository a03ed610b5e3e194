package io.stackweave.internal.heap.vm;

import io.stackweave.internal.heap.graph.Catalog;
import io.stackweave.internal.heap.graph.HeapSource;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.hotspot.threads.ThreadObjects;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.hotspot.threads.VmTables;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** The roots that are no classes: threads, their frames, and JNI references. */
final class VmRoots {
  private static final int MAX_BLOCKS = 1 << 22;
  private static final int HANDLES_PER_BLOCK = 32;

  /** A block of the VM's storage has its slots, a word of bits, and then its owner. */
  private static final int STORAGE_SLOTS = 64, STORAGE_OWNER = 8 * (STORAGE_SLOTS + 1);

  /** A storage points to its array of blocks within these words. That has its count second. */
  private static final int STORAGE_REACH = 4, BLOCKS_AT = 24;

  private final VmTables tables;
  private final Memory memory;
  private final VmStructs structs;
  private final Catalog catalog;
  private final StackRoots stacks;
  private int unread;

  VmRoots(VmTables tables, StillMemory still, Catalog catalog, LongUnaryOperator widen) {
    this.tables = tables;
    this.catalog = catalog;
    memory = tables.hotSpot().memory();
    structs = tables.hotSpot().threads().structs();
    stacks = new StackRoots(tables, still, catalog, widen);
  }

  void report(HeapSource.References roots) {
    for (ThreadTable.Entry thread : tables.threads().read()) {
      try {
        report(thread, roots);
      } catch (Unreadable startingOrEnding) {
        unread++;
      }
    }
    long globals = memory.word(structs.get("JNIHandles::_global_handles"));
    if (structs.has("sizeof OopStorage")) {
      storage(globals, roots);
    } else {
      handles(globals, catalog.jniGlobal, roots);
    }
  }

  List<String> notes() {
    return unread == 0
        ? List.of()
        : List.of(
            "The stacks of "
                + Wording.count(unread, "thread")
                + " could not be read. What only they keep counts as garbage.");
  }

  private void report(ThreadTable.Entry thread, HeapSource.References roots) {
    ThreadObjects objects = tables.objects();
    String name = objects.describe(thread).map(ThreadObjects.Description::name).orElse("");
    if (!name.isEmpty()) {
      roots.reference(objects.threadOf(thread).address(), catalog.thread(name));
      roots.reference(objects.runningOn(thread).address(), catalog.local(name, ""));
    }
    String handles =
        structs.has("Thread::_active_handles")
            ? "Thread::_active_handles"
            : "JavaThread::_active_handles";
    if (structs.has(handles)) {
      handles(memory.word(thread.address() + structs.get(handles)), catalog.local(name, ""), roots);
    }
    stacks.report(thread, name, roots);
  }

  /** The blocks after one that is not full are no longer in use. */
  private void handles(long first, int link, HeapSource.References roots) {
    long block = first;
    for (int left = MAX_BLOCKS; block != 0 && left > 0; left--) {
      int top =
          Unreadable.within(
              memory.i32(block + structs.get("JNIHandleBlock::_top")), 0, HANDLES_PER_BLOCK);
      slots(block + structs.get("JNIHandleBlock::_handles"), top, link, roots);
      block =
          top < HANDLES_PER_BLOCK ? 0 : memory.word(block + structs.get("JNIHandleBlock::_next"));
    }
  }

  private void storage(long storage, HeapSource.References roots) {
    for (int word = 0; word < STORAGE_REACH; word++) {
      try {
        long array = memory.word(storage + (long) Long.BYTES * word);
        int count = Unreadable.within(memory.word(array + Long.BYTES), 1, MAX_BLOCKS);
        if (memory.word(memory.word(array + BLOCKS_AT) + STORAGE_OWNER) == storage) {
          for (int index = 0; index < count; index++) {
            long block = memory.word(array + BLOCKS_AT + (long) Long.BYTES * index);
            slots(block, STORAGE_SLOTS, catalog.jniGlobal, roots);
          }
          return;
        }
      } catch (Unreadable anotherField) {
        // The next word may be it.
      }
    }
  }

  private void slots(long first, int count, int link, HeapSource.References roots) {
    for (int index = 0; index < count; index++) {
      roots.reference(memory.word(first + (long) Long.BYTES * index), link);
    }
  }
}
