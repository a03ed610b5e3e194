package io.stackweave.internal.capture;

import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.target.SampleRecord;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Takes one thread's sample and keeps it raw, for the self-test and the walker API. */
final class ContextTaker implements Session {
  private static final long DEADLINE = TimeUnit.SECONDS.toNanos(2);

  private byte @Nullable [] taken;

  private final KnownThread wanted;

  private ContextTaker(KnownThread wanted) {
    this.wanted = wanted;
  }

  /** Returns null if no such thread is alive, or it does not answer. The probe must be active. */
  static byte @Nullable [] take(Sampler sampler, Predicate<KnownThread> wanted) {
    Optional<KnownThread> thread =
        sampler.catalog.refresh().stream()
            .map(ThreadCatalog.Listed::thread)
            .filter(wanted)
            .findFirst();
    if (thread.isEmpty()) {
      return null;
    }
    ContextTaker taker = new ContextTaker(thread.get());
    sampler.open(Channel.SNAPSHOT, taker, ProbeCalls.SNAPSHOT, 0);
    try {
      long deadline = System.nanoTime() + DEADLINE;
      while (taker.taken == null
          && System.nanoTime() - deadline < 0
          && ProbeCalls.sampleThread(
                  thread.get().slot, thread.get().serial, sampler.number(Channel.SNAPSHOT), null)
              != ProbeCalls.GONE) {
        sampler.drainAll();
        if (taker.taken == null) {
          LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(200));
          sampler.drain();
        }
      }
    } finally {
      sampler.close(Channel.SNAPSHOT);
    }
    return taker.taken;
  }

  @Override
  public void accept(KnownThread thread, SampleRecord record) {
    if (thread.serial == wanted.serial) {
      taken = record.toBytes();
    }
  }

  @Override
  public long tick(long now) {
    return now;
  }

  @Override
  public void note(String note) {}

  @Override
  public void end() {}
}
