package io.stackweave.internal.sampling;

import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.target.SampleRecord;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Takes one thread's sample and keeps it raw, for the self-test and the walker API. The probe must
 * be active. The result is null if no such thread is alive, or it does not answer.
 */
public final class ContextTaker implements Receiver {
  private static final long DEADLINE = TimeUnit.SECONDS.toNanos(2);

  private final KnownThread wanted;
  private byte @Nullable [] taken;

  private ContextTaker(KnownThread wanted) {
    this.wanted = wanted;
  }

  public static byte @Nullable [] byTid(Sampler sampler, int tid) {
    for (ThreadCatalog.Listed listed : sampler.listThreads()) {
      if (listed.thread().tid == tid) {
        return new ContextTaker(listed.thread()).take(sampler);
      }
    }
    return null;
  }

  public static byte @Nullable [] byJavaId(Sampler sampler, long javaId) {
    for (ThreadCatalog.Listed listed : sampler.listThreads()) {
      if (listed.thread().javaId == javaId) {
        return new ContextTaker(listed.thread()).take(sampler);
      }
    }
    return null;
  }

  private byte @Nullable [] take(Sampler sampler) {
    Channel channel = sampler.allot(this);
    try {
      channel.open(ProbeCalls.SNAPSHOT, 0);
      long deadline = System.nanoTime() + DEADLINE;
      while (taken == null
          && System.nanoTime() - deadline < 0
          && sampler.probe().sampleThread(wanted.slot, wanted.serial, channel.number(), null)
              != ProbeCalls.GONE) {
        sampler.drainAll();
        if (taken == null) {
          LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(200));
          sampler.drain();
        }
      }
    } finally {
      channel.close();
    }
    return taken;
  }

  @Override
  public void accept(KnownThread thread, SampleRecord record) {
    if (thread.serial == wanted.serial) {
      taken = record.toBytes();
    }
  }
}
