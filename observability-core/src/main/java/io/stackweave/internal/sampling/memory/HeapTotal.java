package io.stackweave.internal.sampling.memory;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.output.text.Wording;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The JVM's exact count of each thread's bytes. One thread's samples scatter too much to be judged,
 * so only the sum is. What it lacks is shared among the threads by what each of them lacks.
 */
final class HeapTotal implements Total {
  private static final int MAX_THREADS = 4096;
  private static final long NOT_READ = -1;
  private static final Row ENDED = new Row("(threads that have ended)");

  /** A thread's first sample comes after about so many bytes, whatever the interval. */
  private static final long FIRST_INTERVAL = 512 << 10;

  /** A smaller difference is chance, or the sampler's own rounding. */
  private static final double DEVIATIONS = 4, LEAST_SHARE = 0.1;

  private static final class Account {
    /** The thread's count when it was last read. A new thread begins at 0. */
    long reading;

    long allocated;
    long sampled;
    double squares;

    void readAs(long bytes) {
      allocated += reading == NOT_READ ? 0 : Math.max(0, bytes - reading);
      reading = Math.max(reading, bytes);
    }
  }

  private final Consumer<long[]> counts;
  private final long interval;
  private final boolean usesTlabs;
  private final Map<SampledThread, Account> accounts = new LinkedHashMap<>();
  private Set<SampledThread> alive = Set.of();
  private Predicate<SampledThread> counted = thread -> true;
  private long beganAt;

  /** Samples that came between the last period's reading and its end. */
  private long carried;

  /** {@code counts} replaces each slot and serial by that thread's bytes, or by -1. */
  HeapTotal(Consumer<long[]> counts, long interval, boolean usesTlabs) {
    this.counts = counts;
    this.interval = interval;
    this.usesTlabs = usesTlabs;
  }

  @Override
  public void begin(List<? extends SampledThread> threads, Predicate<SampledThread> wanted) {
    counted = wanted;
    for (SampledThread thread : threads) {
      accountOf(thread).reading = NOT_READ;
    }
    read(threads);
    beganAt = System.nanoTime();
  }

  @Override
  public void sampled(SampledThread thread, long weight) {
    Account account = accountOf(thread);
    account.sampled += weight;
    account.squares += (double) weight * Math.min(weight, 16 * Math.max(interval, FIRST_INTERVAL));
  }

  @Override
  public void ended(SampledThread thread, long time, long bytes) {
    if (time - beganAt < 0) {
      return;
    }
    Account account = accountOf(thread);
    account.readAs(bytes);
    if (accounts.size() > MAX_THREADS) {
      accounts.remove(thread);
      if (counted.test(thread)) {
        Account all = accountOf(ENDED);
        all.allocated += account.allocated;
        all.sampled += account.sampled;
        all.squares += account.squares;
      }
    }
  }

  @Override
  public void read(List<? extends SampledThread> threads) {
    long[] bytes = new long[threads.size()];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] =
          (long) threads.get(i).slot() << 32 | Integer.toUnsignedLong(threads.get(i).serial());
    }
    counts.accept(bytes);
    for (int i = 0; i < bytes.length; i++) {
      if (bytes[i] >= 0) {
        accountOf(threads.get(i)).readAs(bytes[i]);
      }
    }
    alive = new HashSet<>(threads);
  }

  @Override
  public Optional<Shortfall> check(Collector ended) {
    long allocated = 0;
    long sampled = ended.lost();
    double variance = 0;
    Map<SampledThread, Long> lacking = new LinkedHashMap<>();
    for (Map.Entry<SampledThread, Account> entry : accounts.entrySet()) {
      Account account = entry.getValue();
      if (entry.getKey().equals(ENDED) || counted.test(entry.getKey())) {
        allocated += account.allocated;
        sampled += account.sampled;
        double expected =
            (double) account.allocated * interval
                + (double) Math.min(account.allocated, FIRST_INTERVAL)
                    * Math.max(0, FIRST_INTERVAL - interval);
        variance += Math.max(expected, account.squares);
        if (account.allocated > account.sampled) {
          lacking.put(entry.getKey(), account.allocated - account.sampled);
        }
      }
      account.allocated = account.sampled = 0;
      account.squares = 0;
    }
    accounts.keySet().retainAll(alive);
    long missing = allocated - sampled - carried;
    carried = Math.max(0, sampled - allocated);
    if (missing <= Math.max(DEVIATIONS * Math.sqrt(variance), LEAST_SHARE * allocated)) {
      return Optional.empty();
    }
    return Optional.of(explain(missing, allocated, lacking, ended));
  }

  private Shortfall explain(
      long missing, long allocated, Map<SampledThread, Long> lacking, Collector ended) {
    double scale = (double) missing / lacking.values().stream().mapToLong(Long::longValue).sum();
    lacking.replaceAll((thread, bytes) -> Math.round(bytes * scale));
    lacking.values().removeIf(bytes -> bytes == 0);
    ended.note(
        "The JVM counted "
            + Wording.size(allocated)
            + " of allocations, and its sampler missed "
            + Wording.size(missing)
            + " of them. "
            + (usesTlabs
                ? "Most likely threads were still using allocation buffers from before the capture,"
                    + " as happens beside a debugger. A longer capture misses less."
                : "Most likely that is because of -XX:-UseTLAB; run the JVM without it."));
    return new Shortfall(
        lacking, usesTlabs ? "likely old allocation buffers" : "likely -XX:-UseTLAB");
  }

  private Account accountOf(SampledThread thread) {
    return accounts.computeIfAbsent(thread, first -> new Account());
  }
}
