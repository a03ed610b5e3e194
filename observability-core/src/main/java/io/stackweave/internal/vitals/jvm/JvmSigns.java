package io.stackweave.internal.vitals.jvm;

import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.code.CodeCache;
import io.stackweave.internal.hotspot.threads.VmTables;
import io.stackweave.internal.vitals.gauge.Gauge;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** All that one VM tells of its health. Any method may throw {@link Unreadable}. */
public final class JvmSigns implements Gauge {
  private final VmView vm;
  private final LongSupplier timeOfDayMillis;
  private final HeapGauge heap;
  private final CycleTime cycles;
  private final List<Gauge> gauges;

  /**
   * @param timeOfDayMillis for a dead process, when it ended
   */
  public JvmSigns(VmTables tables, LongSupplier timeOfDayMillis) {
    this.timeOfDayMillis = timeOfDayMillis;
    HotSpot hotSpot = tables.hotSpot();
    vm = new VmView(hotSpot.memory().process(), hotSpot.threads().structs(), hotSpot.facts());
    heap = new HeapGauge(vm);
    Gauge code = new CodeGauge(vm, CodeCache.heapAddresses(vm.memory, vm.structs));
    cycles = new CycleTime(vm);
    gauges = List.of(heap, cycles, new ClassGauge(vm), code, this::readRuntime);
  }

  /** Whether the JVM was told to keep no counters. */
  public boolean hidesCounters() {
    return vm.perf.isEmpty() && !vm.isOn("UsePerfData");
  }

  public boolean collectsConcurrently() {
    return vm.collectsConcurrently();
  }

  /** One that marks the pauses from now on; null if the VM does not count them. */
  public @Nullable PauseWatch watchPauses(long now, Consumer<Mark> marks) {
    return vm.perf.address(Safepoints.COUNT) == 0
        ? null
        : new PauseWatch(vm, now, marks, heap::noteCollection);
  }

  /** Samples what the VM does not count. */
  public void look(long now) {
    cycles.look(now);
  }

  @Override
  public void read(Reading into) {
    vm.refresh();
    for (Gauge gauge : gauges) {
      gauge.read(into);
    }
  }

  private void readRuntime(Reading into) {
    into.putIfKnown(Counter.THREADS_LIVE, vm.perf.number("java.threads.live"));
    into.putIfKnown(Counter.THREADS_STARTED, vm.perf.number("java.threads.started"));
    Safepoints safepoints = Safepoints.read(vm);
    into.putIfKnown(Counter.SAFEPOINTS, safepoints.count());
    into.putIfKnown(Counter.SAFEPOINT_TIME, safepoints.nanos());
    into.putIfKnown(Counter.SAFEPOINT_REACH_TIME, safepoints.reachNanos());
    long created = vm.perf.number("sun.rt.createVmBeginTime");
    if (created > 0) {
      long millis = timeOfDayMillis.getAsLong() - created;
      into.putIfKnown(Counter.UPTIME, TimeUnit.MILLISECONDS.toNanos(millis));
    }
  }
}
