package io.stackweave.internal.resident.owners;

import io.stackweave.internal.hotspot.HeapRange;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.resident.account.MemoryAccount;
import io.stackweave.internal.resident.account.MemoryAccount.Container;
import io.stackweave.internal.resident.account.Part;
import io.stackweave.internal.resident.space.AddressSpace;
import io.stackweave.internal.resident.space.Area;
import io.stackweave.internal.resident.space.Range;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lets each owner claim its addresses. Those who know theirs exactly go first.
 *
 * @param allocator as in {@code glibc}; empty if unknown
 * @param threads how many Java threads have a stack
 */
public record Owners(long maxHeapBytes, String allocator, int threads) {

  public static Owners claim(AddressSpace space, HotSpot vm, LoadedClasses classes) {
    long maxHeap =
        vm.flags().find("MaxHeapSize").map(f -> vm.memory().word(f.address())).orElse(0L);
    List<ThreadTable.Entry> threads = new ThreadTable(vm).read();
    claimHeap(space, vm);
    vm.codeCache()
        .spaces()
        .forEach(code -> space.claim(new Range(code.start(), code.end()), Part.CODE_CACHE));
    Stacks.claimJava(space, threads);
    Metaspace.claimArchives(space, classes);
    MappedFiles.claim(space);
    GlibcMalloc glibc = new GlibcMalloc(space);
    glibc.claimArenas();
    Metaspace.claimChunks(space, classes);
    new CollectorTables(space, vm, maxHeap).claim();
    Stacks.claimNative(space);
    glibc.claimLargeBlocks();
    Metaspace.claimRest(space, classes);
    String other = OtherAllocator.claim(space);
    glibc.moveFree();
    DirectBuffers.move(space, vm, classes);
    return new Owners(maxHeap, other.isEmpty() && glibc.isUsed() ? "glibc" : other, threads.size());
  }

  public MemoryAccount account(
      String subject,
      long pid,
      Instant time,
      AddressSpace space,
      Map<Part, Long> parts,
      @Nullable Container container) {
    return new MemoryAccount(
        subject,
        pid,
        time,
        Collections.unmodifiableMap(parts),
        maxHeapBytes,
        allocator,
        threads,
        MappedFiles.largest(space),
        container,
        space.notes());
  }

  private static void claimHeap(AddressSpace space, HotSpot vm) {
    boolean isZ = vm.flags().isOn("UseZGC");
    List<Area> views =
        space.areas().stream()
            .filter(area -> isZ && area.isFile() && area.fileName().contains("java_heap"))
            .toList();
    views.forEach(view -> space.claim(view.range(), Part.JAVA_HEAP));
    if (views.isEmpty()) {
      HeapRange heap = HeapRange.of(vm);
      space.claim(new Range(heap.start(), heap.start() + heap.bytes()), Part.JAVA_HEAP);
    } else if (!vm.heap().isGenerationalZ()) {
      long again = views.stream().mapToLong(view -> view.resident() - view.distinct()).sum();
      space.move(again, Part.JAVA_HEAP_ALIASES, Part.JAVA_HEAP);
    }
  }
}
