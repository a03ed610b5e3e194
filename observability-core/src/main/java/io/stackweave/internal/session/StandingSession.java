package io.stackweave.internal.session;

import io.stackweave.internal.background.Clock;
import io.stackweave.internal.background.Job;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A session that nobody waits for. After a failure it is begun anew, ever less often. */
final class StandingSession<S extends Session> implements Session {
  private final Supplier<S> factory;
  private final Job job;
  private final Clock clock;
  private volatile @Nullable S current;
  private long retryAt;
  private String failure;

  /**
   * @param name as the subject of a sentence
   */
  StandingSession(String name, Supplier<S> factory, Job job, Clock clock) {
    this.factory = factory;
    this.job = job;
    this.clock = clock;
    failure = name + " did not start: ";
    retryAt = clock.now();
  }

  /** Null while it waits to be begun anew. For any thread. */
  @Nullable S current() {
    return current;
  }

  /** In nanoseconds. */
  long untilRetry() {
    return current != null ? Long.MAX_VALUE : Math.max(0, retryAt - clock.now());
  }

  @Override
  public void start() {
    S session = factory.get();
    current = session;
    session.start();
    failure = WalkerThread.FAILED;
  }

  @Override
  public long tick() {
    return Objects.requireNonNull(current).tick();
  }

  @Override
  public void end() {
    Objects.requireNonNull(current).end();
    current = null;
  }

  @Override
  public void fail(Throwable cause) {
    retryAt = clock.now() + job.failed(failure, cause);
    S failed = current;
    current = null;
    if (failed != null) {
      failed.fail(cause);
    }
  }
}
