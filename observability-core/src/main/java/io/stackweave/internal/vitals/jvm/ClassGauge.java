package io.stackweave.internal.vitals.jvm;

import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.hotspot.tables.VitalStatics;
import io.stackweave.internal.vitals.gauge.Gauge;
import java.util.ArrayList;
import java.util.List;

/** Classes, and the Metaspace that they take. */
final class ClassGauge implements Gauge {
  /** The VM's "no limit" is a size that no machine has. */
  private static final long NO_LIMIT = 1L << 56;

  /** In a part of Metaspace, its count of words follows its name and two pointers. */
  private static final int USED_IN_CONTEXT = 24;

  private static final int FIRST_COUNTING_IN_CONTEXT = 24;

  private final VmView vm;
  private final long limit;

  /** Where the VM counts the words in use. Its published counter changes only as it collects. */
  private final List<Long> wordsAt = new ArrayList<>();

  ClassGauge(VmView vm) {
    this.vm = vm;
    limit = vm.size("MaxMetaspaceSize");
    for (long at : addresses(VitalStatics.METASPACE_WORD_PAIRS)) {
      wordsAt.addAll(List.of(at, at + Long.BYTES));
    }
    wordsAt.addAll(addresses(VitalStatics.METASPACE_WORDS));
    if (wordsAt.isEmpty() && vm.facts.release() >= FIRST_COUNTING_IN_CONTEXT) {
      for (long at : addresses(VitalStatics.METASPACE_CONTEXTS)) {
        if (vm.memory.word(at) != 0) {
          wordsAt.add(vm.memory.word(at) + USED_IN_CONTEXT);
        }
      }
    }
  }

  private List<Long> addresses(List<String> symbols) {
    return symbols.stream().map(vm::symbol).filter(at -> at != 0).toList();
  }

  @Override
  public void read(Reading into) {
    long used = 0;
    for (long at : wordsAt) {
      used += Long.BYTES * vm.memory.word(at);
    }
    used = used > 0 && used < NO_LIMIT ? used : vm.perf.number("sun.gc.metaspace.used");
    if (used > 0) {
      into.put(Counter.METASPACE_USED, used);
    }
    into.putIfKnown(Counter.METASPACE_LIMIT, limit < NO_LIMIT ? limit : -1);
    into.putIfKnown(
        Counter.CLASSES_LOADED,
        vm.perf.number("java.cls.loadedClasses") + vm.perf.number("java.cls.sharedLoadedClasses"));
    into.putIfKnown(
        Counter.CLASSES_UNLOADED,
        vm.perf.number("java.cls.unloadedClasses")
            + vm.perf.number("java.cls.sharedUnloadedClasses"));
  }
}
