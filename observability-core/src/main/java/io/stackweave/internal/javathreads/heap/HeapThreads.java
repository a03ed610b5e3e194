package io.stackweave.internal.javathreads.heap;

import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.hotspot.heap.BootClasses;
import io.stackweave.internal.hotspot.heap.JavaHeap;
import io.stackweave.internal.hotspot.heap.JavaHeap.Instance;
import io.stackweave.internal.hotspot.threads.ThreadObjects;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.hotspot.threads.VmTables;
import io.stackweave.internal.javathreads.ContainerSearch;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.javathreads.JavaThreadList;
import io.stackweave.internal.locks.Holding;
import io.stackweave.internal.locks.Synchronizers;
import io.stackweave.internal.probe.SpanTable;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The threads of a JVM that runs none of our Java code. */
public final class HeapThreads implements JavaThreadList {
  private static final int FIRST_WITH_VIRTUAL = 19;

  /** The heap makes no sense while it is compacted. One listing waits for that up to 2 seconds. */
  private static final int PAUSES = 400;

  private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(5);
  private static final int SUSPENDED = 1 << 8;

  /** Their numbers change with the release, and the class has them as constants. */
  private static final List<String> STATES =
      List.of(
          "NEW RUNNING PARKED PINNED TIMED_PARKED TIMED_PINNED BLOCKED WAIT TIMED_WAIT TERMINATED"
              .split(" "));

  final Memory memory;
  final ThreadObjects objects;
  final JavaHeap heap;
  final Synchronizers synchronizers;

  private final VmTables vm;
  private final long spanTable;
  private final BootClasses classes;
  private final HeapContainers containers;
  private final Map<Integer, String> stateNames = new HashMap<>();
  private boolean hasVirtual;
  private int pausesLeft = PAUSES;
  private long failedReads;

  /** The span table is 0 where there is no probe. */
  public HeapThreads(VmTables vm, long spanTable) {
    this.vm = vm;
    this.spanTable = spanTable;
    memory = vm.hotSpot().memory();
    objects = vm.objects();
    heap = objects.heap();
    synchronizers = new Synchronizers(vm.hotSpot(), objects);
    classes = objects.bootClasses();
    containers = new HeapContainers(this);
  }

  @Override
  public Map<Long, JavaThread> platform() {
    return platformThreads().stream()
        .collect(Collectors.toMap(HeapThread::id, thread -> thread, (one, sameId) -> one));
  }

  @Override
  public Map<Integer, JavaThread> platformByTid() {
    Map<Integer, JavaThread> threads = new HashMap<>();
    for (ThreadTable.Entry entry : vm.threads().read()) {
      objects
          .read(() -> HeapThread.of(this, entry))
          .ifPresent(it -> threads.put(entry.ownTid(), it));
    }
    return threads;
  }

  @Override
  public void awaitReadable() {
    objects.awaitReadable(vm.threads().read());
  }

  @Override
  public boolean supportsVirtual() {
    return vm.hotSpot().facts().release() >= FIRST_WITH_VIRTUAL;
  }

  /** The class is loaded at the JVM's start, and initialized with the first of them. */
  @Override
  public boolean hasVirtual() {
    hasVirtual =
        hasVirtual
            || (supportsVirtual()
                && objects
                    .read(() -> staticField(HeapThread.VIRTUAL, "VTHREAD_SCOPE") != 0)
                    .orElse(objects.areHidden()));
    return hasVirtual;
  }

  @Override
  public String problem() {
    if (hasVirtual() && (objects.areHidden() || !vm.hotSpot().continuations().areReadable())) {
      return "libjvm has no symbol table, so only the module that attach loads can read them";
    }
    return failedReads == 0
        ? ""
        : failedReads + " reads of the heap failed, as they do while a collector compacts it";
  }

  @Override
  public long untracked() {
    return hasVirtual() ? containers.untracked() : 0;
  }

  @Override
  public void visit(int budget, ObjLongConsumer<JavaThread> visitor) {
    visit(budget, thread -> true, visitor);
  }

  @Override
  public void visitPossibleWaiters(int budget, ObjLongConsumer<JavaThread> visitor) {
    visit(budget, HeapThread::mayWaitForLock, visitor);
  }

  @Override
  public @Nullable JavaThread ownerOf(Holding holding) {
    long id = holding.owner().javaId();
    JavaThread byHash = isListed() ? containers.find(id) : null;
    List<JavaThread> found = new ArrayList<>();
    if (byHash == null && holding.lasts()) {
      visit(Integer.MAX_VALUE, thread -> thread.id() == id, (thread, count) -> found.add(thread));
    }
    return found.isEmpty() ? byHash : found.get(0);
  }

  /** Each read is a system call, but none of that time is the application's. */
  @Override
  public int costFactor() {
    return 5;
  }

  private boolean isListed() {
    return hasVirtual() && !objects.areHidden() && vm.hotSpot().continuations().areReadable();
  }

  private void visit(
      int budget, Predicate<HeapThread> wanted, ObjLongConsumer<JavaThread> visitor) {
    pausesLeft = PAUSES;
    if (isListed()) {
      ContainerSearch.visit(
          containers,
          budget,
          (thread, weight) -> {
            if (wanted.test(thread)) {
              visitor.accept(thread, weight);
            }
          });
    }
  }

  List<HeapThread> platformThreads() {
    return vm.threads().read().stream()
        .flatMap(entry -> objects.read(() -> HeapThread.of(this, entry)).stream())
        .toList();
  }

  /** Empty if the heap makes no sense for long, which {@link #problem} then tells. */
  <T> Optional<T> patiently(Tracked object, Supplier<T> reader) {
    for (int attempt = 0; ; attempt++) {
      Optional<T> answer = objects.read(reader);
      if (answer.isPresent()) {
        return answer;
      }
      object.lose();
      if (attempt > 0 && pausesLeft-- <= 0) {
        failedReads++;
        return answer;
      }
      LockSupport.parkNanos(attempt == 0 ? 0 : PAUSE);
    }
  }

  /** 0 if the class or the field is not there. */
  long staticField(String className, String name) {
    Instance statics = classes.statics(className);
    return statics != null && statics.has(name) ? heap.reference(statics.field(name)) : 0;
  }

  /** Of a counter that the JDK spreads over cells. */
  long sum(Instance counter, String base, String cellsField, String cellClass) {
    long sum = memory.word(counter.field(base));
    long cells = heap.reference(counter.field(cellsField));
    for (int i = 0; cells != 0 && i < Unreadable.within(heap.length(cells), 0, 1 << 16); i++) {
      long cell = heap.element(cells, i);
      sum += cell == 0 ? 0 : memory.word(heap.expect(cell, cellClass).field("value"));
    }
    return Math.max(0, sum);
  }

  /** Empty for the states between which a thread is ready to run. */
  String stateName(int state) {
    if (stateNames.isEmpty()) {
      Instance constants = Objects.requireNonNull(classes.statics(HeapThread.VIRTUAL));
      stateNames.putAll(
          STATES.stream()
              .filter(constants::has)
              .collect(
                  Collectors.toMap(
                      name -> memory.i32(constants.field(name)),
                      name -> name,
                      (one, same) -> one)));
    }
    return stateNames.getOrDefault(state & ~SUSPENDED, "");
  }

  @Nullable SpanLink spanOf(long id) {
    memory.forget();
    try {
      return spanTable == 0
          ? null
          : SpanTable.of(index -> memory.word(spanTable + (long) Long.BYTES * index), id);
    } catch (Unreadable ended) {
      return null;
    }
  }
}
