package io.stackweave.internal.sampling.memory;

import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.threads.TaskFiles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * How much of the process's growth is surely that of the threads that a profile samples. The kernel
 * does not know whose a page is, but it counts each thread's first touches of pages.
 */
final class ChosenThreads {
  /** A page may be larger. Either bound is then only more cautious than the other. */
  private static final long PAGE = 4096;

  private final TaskFiles files;

  /** The page faults of the whole process, and of each chosen thread. */
  record Faults(long all, Map<SampledThread, Long> chosen) {
    static final Faults NONE = new Faults(0, Map.of());

    /** No more than the chosen threads have touched, and no more than the others leave. */
    long shareOf(long growth, Faults before) {
      long theirs = 0;
      for (Map.Entry<SampledThread, Long> one : chosen.entrySet()) {
        theirs += one.getValue() - before.chosen.getOrDefault(one.getKey(), 0L);
      }
      long others = Math.max(0, all - before.all - theirs);
      return Math.min(theirs * PAGE, growth - others * PAGE);
    }
  }

  ChosenThreads(TaskFiles files) {
    this.files = files;
  }

  Faults read(List<? extends SampledThread> threads, Predicate<SampledThread> counted) {
    Map<SampledThread, Long> chosen = new HashMap<>();
    for (SampledThread thread : threads) {
      long faults = counted.test(thread) ? files.minorFaults((int) thread.toLocation().tid()) : -1;
      if (faults >= 0) {
        chosen.put(thread, faults);
      }
    }
    return new Faults(files.minorFaults(), chosen);
  }
}
