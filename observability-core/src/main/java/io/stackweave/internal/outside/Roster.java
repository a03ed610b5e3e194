package io.stackweave.internal.outside;

import io.stackweave.internal.hotspot.threads.ThreadObjects;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.hotspot.threads.VmTables;
import io.stackweave.internal.outside.access.Access;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Joins the kernel's list of threads with the VM's, and names them. */
final class Roster {
  private final Access access;
  private final @Nullable VmTables vm;
  private Map<Integer, OutsideThread> threads = new LinkedHashMap<>();
  private List<ThreadTable.Entry> entries = List.of();
  private boolean hadNewThreads;
  private int numbered;

  Roster(Access access, @Nullable VmTables vm) {
    this.access = access;
    this.vm = vm;
  }

  @Nullable OutsideThread byTid(int tid) {
    return threads.get(tid);
  }

  /** The threads as of the last refresh. */
  List<OutsideThread> threads() {
    return List.copyOf(threads.values());
  }

  /** The VM's entries as of the last refresh. */
  List<ThreadTable.Entry> entries() {
    return entries;
  }

  /**
   * Finds the threads that have started or ended.
   *
   * @param renamed whether to read the names of known threads again too
   */
  List<OutsideThread> refresh(boolean renamed) {
    List<Integer> tids = access.tids();
    boolean hasNewThreads = !threads.keySet().containsAll(tids);
    // The kernel lists a thread a moment before the VM does, so a new one is looked up twice.
    if (renamed || hasNewThreads || hadNewThreads || tids.size() != threads.size()) {
      rebuild(tids, renamed);
    }
    hadNewThreads = hasNewThreads;
    return threads();
  }

  private void rebuild(List<Integer> tids, boolean renamed) {
    entries = vm == null ? List.of() : vm.threads().read();
    Map<Integer, ThreadTable.Entry> byTid = new HashMap<>();
    NavigableMap<Long, ThreadTable.Entry> byStack = new TreeMap<>();
    for (ThreadTable.Entry entry : entries) {
      byTid.put(entry.ownTid(), entry);
      byStack.put(entry.stackLow(), entry);
    }
    Map<Integer, OutsideThread> rebuilt = new LinkedHashMap<>();
    for (int tid : tids) {
      // A core that was taken from outside a container has other ids than the VM in it.
      long sp = access.finalSp(tid);
      Map.Entry<Long, ThreadTable.Entry> below = byStack.floorEntry(sp);
      ThreadTable.Entry entry =
          below != null && below.getValue().hasOnStack(sp)
              ? below.getValue()
              : byTid.get(access.ownTid(tid));
      OutsideThread known = threads.get(tid);
      boolean same = known != null && !renamed && Objects.equals(known.entry, entry);
      rebuilt.put(tid, known != null && same ? known : describe(tid, known, entry));
    }
    threads = rebuilt;
  }

  private OutsideThread describe(
      int tid, @Nullable OutsideThread known, ThreadTable.@Nullable Entry entry) {
    ThreadObjects.Description java =
        vm == null || entry == null ? null : vm.objects().describe(entry).orElse(null);
    // One kernel thread may be several Java threads in turn, as when main becomes DestroyJavaVM.
    OutsideThread thread =
        known == null || (java != null && known.java != null && java.id() != known.javaId())
            ? new OutsideThread(tid, numbered++)
            : known;
    thread.entry = entry;
    if (java != null) {
      thread.java = java;
    } else if (thread.java == null) {
      thread.kernelName = access.files().name(tid).orElse(thread.kernelName);
    }
    return thread;
  }
}
