package io.stackweave.internal.output.analysis;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.properties.Pool;
import io.stackweave.internal.definitions.properties.Waits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The pools that a snapshot's threads wait for: those that were read from the heap, and semaphores,
 * which the threads' waits show in any dump.
 */
public final class AwaitedPools {
  private static final String SEMAPHORE_CLASS = "java.util.concurrent.Semaphore$";

  private AwaitedPools() {}

  /** The pool with the most waiters comes first. A profile has none. */
  public static List<Pool> in(Recording recording) {
    if (recording.header().event() != Event.SNAPSHOT) {
      return List.of();
    }
    List<Pool> pools = new ArrayList<>(Pool.recordedIn(recording));
    Set<Integer> placed = new HashSet<>();
    pools.forEach(pool -> pool.waiters().forEach(waiter -> placed.add(waiter.location())));
    pools.addAll(semaphores(recording, placed));
    pools.sort(Comparator.comparingLong(pool -> -pool.waiting()));
    return pools;
  }

  private static List<Pool> semaphores(Recording recording, Set<Integer> placed) {
    List<Location> threads = recording.definitions().locations();
    Map<Waits.Lock, List<Sample>> waiters = new LinkedHashMap<>();
    List<Sample> others = new ArrayList<>();
    Set<Integer> seen = new HashSet<>(placed);
    for (Sample sample : recording.samples()) {
      if (seen.add(sample.location())) {
        Waits.Lock lock = Waits.of(threads.get(sample.location())).awaited();
        if (lock != null && lock.className().startsWith(SEMAPHORE_CLASS)) {
          waiters.computeIfAbsent(lock, first -> new ArrayList<>()).add(sample);
        } else {
          others.add(sample);
        }
      }
    }
    if (waiters.isEmpty()) {
      return List.of();
    }
    Rest rest = new Rest(recording.definitions());
    Map<String, List<Sample>> busy = new LinkedHashMap<>();
    for (Sample other : others) {
      if (rest.of(other.context()) != Rest.Verdict.IDLE) {
        busy.computeIfAbsent(threadPool(other, threads), first -> new ArrayList<>()).add(other);
      }
    }
    List<Pool> pools = new ArrayList<>();
    waiters.forEach(
        (lock, waiting) -> {
          List<Sample> peers =
              waiting.stream()
                  .map(waiter -> threadPool(waiter, threads))
                  .distinct()
                  .flatMap(name -> busy.getOrDefault(name, List.of()).stream())
                  .toList();
          // One thread that waits by itself is waiting for a signal.
          if (!peers.isEmpty() || waiting.size() > 1 || waiting.get(0).weight() > 1) {
            pools.add(new Pool(stockOf(lock), waiting, peers));
          }
        });
    return pools;
  }

  private static String threadPool(Sample sample, List<Location> threads) {
    return Pools.of(threads.get(sample.location()).name());
  }

  /** A semaphore does not remember how many permits it began with. */
  private static Pool.Stock stockOf(Waits.Lock lock) {
    String name = lock.id() == 0 ? "" : "0x" + Long.toHexString(lock.id());
    return new Pool.Stock(Pool.SEMAPHORE, name, Pool.UNKNOWN, Pool.UNKNOWN, Pool.UNKNOWN);
  }
}
