package io.stackweave.internal.output.dump;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.properties.Pool;
import io.stackweave.internal.output.analysis.AwaitedPools;
import io.stackweave.internal.output.text.PoolWording;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** What a dump says of a pool that threads wait for: at its top, and in each thread's entry. */
final class PoolText {
  private static final int MAX_POOLS = 10;
  private static final int MAX_PLACES = 5;

  private final Pool pool;
  private final Set<DumpedThread> waiters = new LinkedHashSet<>(), holders = new LinkedHashSet<>();
  private final Map<String, List<DumpedThread>> holdersByPlace = new LinkedHashMap<>();

  private PoolText(Pool pool, Recording recording, Map<Integer, DumpedThread> byLocation) {
    this.pool = pool;
    pool.waiters().forEach(waiter -> waiters.add(threadOf(waiter, byLocation)));
    for (Map.Entry<String, List<Sample>> place : PoolWording.places(pool, recording).entrySet()) {
      List<DumpedThread> there =
          place.getValue().stream().map(holder -> threadOf(holder, byLocation)).toList();
      holdersByPlace.put(PoolWording.holders(pool, place.getValue(), place.getKey()), there);
      holders.addAll(there);
    }
  }

  /** Tells each thread its pools. */
  static void link(Recording recording, Map<Integer, DumpedThread> byLocation) {
    for (Pool pool : AwaitedPools.in(recording)) {
      PoolText text = new PoolText(pool, recording, byLocation);
      Set<DumpedThread> all = new LinkedHashSet<>(text.waiters);
      all.addAll(text.holders);
      all.forEach(thread -> thread.pools.add(text));
      text.holders.forEach(holder -> holder.holdsPoolMember = true);
    }
  }

  /** Those with the most waiters. */
  static List<PoolText> allOf(List<DumpedThread> threads) {
    return threads.stream()
        .flatMap(thread -> thread.pools.stream())
        .distinct()
        .sorted(Comparator.comparingLong(text -> -text.pool.waiting()))
        .limit(MAX_POOLS)
        .toList();
  }

  void writeSummary(Appendable out) throws IOException {
    out.append("# pool: ").append(PoolWording.state(pool));
    out.append(waiters.isEmpty() ? "" : ": " + Text.someNames(List.copyOf(waiters))).append('\n');
    int places = 0;
    long elsewhere = 0;
    for (Map.Entry<String, List<DumpedThread>> place : holdersByPlace.entrySet()) {
      if (places++ < MAX_PLACES) {
        out.append("#   ").append(place.getKey());
        out.append(": ").append(Text.someNames(place.getValue())).append('\n');
      } else {
        elsewhere += DumpedThread.count(place.getValue());
      }
    }
    if (elsewhere > 0) {
      out.append("#   ").append(PoolWording.holders(pool, elsewhere)).append(" elsewhere\n");
    }
    String leaks = PoolWording.leaks(pool);
    out.append(leaks.isEmpty() ? "" : "#   " + leaks + "\n");
  }

  /** A semaphore is in its waiters' entries already, and nothing proves who has its permits. */
  List<String> remarksOn(DumpedThread thread) {
    List<String> remarks = new ArrayList<>();
    if (!pool.isSemaphore() && waiters.contains(thread)) {
      remarks.add("pool: waits for " + PoolWording.title(pool));
    }
    if (!pool.isSemaphore() && holders.contains(thread)) {
      remarks.add("pool: has borrowed from " + PoolWording.title(pool));
    }
    return remarks;
  }

  private static DumpedThread threadOf(Sample sample, Map<Integer, DumpedThread> byLocation) {
    return Objects.requireNonNull(byLocation.get(sample.location()));
  }
}
