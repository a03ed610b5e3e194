package io.stackweave.internal.vitals.jvm;

import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.hotspot.tables.VitalStatics;
import io.stackweave.internal.vitals.gauge.Gauge;
import java.util.List;

/** The Java heap, and the work of its collector. */
final class HeapGauge implements Gauge {
  private static final String YOUNG = "sun.gc.generation.0.", OLD = "sun.gc.generation.1.";

  /** A heap is committed in multiples of this, at least. */
  private static final long GRAIN = 64 << 10;

  private static final int WORDS_SEARCHED = 6;

  private final VmView vm;
  private final List<CollectorPauses> collectors;
  private final long max;
  private final long heap;
  private final HeapUse use;

  /** What the heap held after the last collection, and its old generation; negative if unknown. */
  private long afterCollection = -1, oldAfterCollection = -1;

  private long collectionsSeen;

  HeapGauge(VmView vm) {
    this.vm = vm;
    collectors = CollectorPauses.allOf(vm);
    max = vm.size("MaxHeapSize");
    long heapAt = vm.structs.getOrZero("Universe::_collectedHeap");
    heap = heapAt == 0 ? 0 : vm.memory.word(heapAt);
    use = new HeapUse(vm, heap);
  }

  @Override
  public void read(Reading into) {
    noteCollection();
    into.putIfKnown(Counter.HEAP_MAX, max);
    long used = use.bytes();
    used = used > 0 && used <= max ? used : sum(YOUNG + "space.0.used") + kept();
    long committed = sum(YOUNG + "capacity", OLD + "capacity");
    into.putIfKnown(Counter.HEAP_USED, used > 0 ? used : -1);
    into.putIfKnown(Counter.HEAP_COMMITTED, committed > 0 ? committed : -1);
    long pauseNanos = 0;
    for (CollectorPauses collector : collectors) {
      pauseNanos += collector.time();
      if (collector.scope == CollectorPauses.Scope.YOUNG) {
        into.put(Counter.YOUNG_COLLECTIONS, collector.count());
      } else if (collector.scope == CollectorPauses.Scope.FULL) {
        into.put(Counter.FULL_COLLECTIONS, collector.count());
      }
    }
    if (!collectors.isEmpty()) {
      into.put(Counter.GC_PAUSE_TIME, pauseNanos);
    }
    if (vm.collectsConcurrently() || collectors.isEmpty()) {
      into.putIfKnown(Counter.HEAP_AFTER_GC, afterWholeCollection());
    } else {
      into.putIfKnown(Counter.HEAP_AFTER_GC, afterCollection);
      into.putIfKnown(Counter.OLD_AFTER_GC, oldAfterCollection);
      into.putIfKnown(Counter.OLD_MAX, vm.perf.number(OLD + "maxCapacity"));
    }
    long cyclesAt = vm.structs.getOrZero("CollectedHeap::_total_collections");
    long cycles = cyclesAt == 0 || heap == 0 ? 0 : vm.memory.unsigned(heap + cyclesAt, 4);
    // Older Shenandoahs do not count theirs.
    if (vm.usesZ || (vm.usesShenandoah && cycles > 0)) {
      into.put(Counter.CONCURRENT_CYCLES, cycles);
    }
  }

  /** The sooner after a collection this is called, the fewer new large arrays count as kept. */
  void noteCollection() {
    long collections = 0;
    boolean running = false;
    CollectorPauses latest = null;
    for (CollectorPauses collector : collectors) {
      collector.read();
      collections += collector.count();
      running |= collector.isRunning();
      latest = latest == null || collector.lastExit() > latest.lastExit() ? collector : latest;
    }
    if (latest != null && collections != collectionsSeen) {
      // The spaces may be in between during a collection, so they are read again after it.
      collectionsSeen = running ? 0 : collections;
      // After a full collection, eden has what did not fit elsewhere.
      long whole = latest.scope == CollectorPauses.Scope.FULL ? afterWholeCollection() : -1;
      afterCollection = whole >= 0 ? whole : kept();
      oldAfterCollection = Math.min(afterCollection, sum(OLD + "space.0.used"));
    }
  }

  /** All but eden, which a young collection empties. */
  private long kept() {
    return sum(YOUNG + "space.1.used", YOUNG + "space.2.used", OLD + "space.0.used");
  }

  private long sum(String... counters) {
    long sum = 0;
    for (String counter : counters) {
      sum += Math.max(0, vm.perf.number(counter));
    }
    return sum;
  }

  /**
   * The figure by which the VM ages soft references. The tables do not say where it is: it follows
   * the heap's capacity, in the first words of the heap's object. Negative if it is not known.
   */
  private long afterWholeCollection() {
    long at = vm.symbol(VitalStatics.HEAP_AFTER_COLLECTION);
    for (int word = 1; at == 0 && heap != 0 && word < WORDS_SEARCHED; word++) {
      long capacity = vm.memory.word(heap + 8L * word);
      long used = vm.memory.word(heap + 8L * word + 8);
      if (capacity > 0 && capacity <= max && capacity % GRAIN == 0 && used <= capacity) {
        at = heap + 8L * word + 8;
      }
    }
    long used = at == 0 ? 0 : vm.memory.word(at);
    return used > 0 ? used : -1;
  }
}
