package io.stackweave.internal.session;

import io.stackweave.internal.background.Daemons;
import io.stackweave.internal.background.Job;
import io.stackweave.internal.probe.OwnCalls;
import io.stackweave.internal.probe.PriorityBoost;
import io.stackweave.internal.vitals.VitalSigns;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that drives the probe. Others hand it tasks. While idle it waits with no timer.
 * Nothing that is thrown ends it.
 */
final class WalkerThread implements Executor {
  static final String NAME = "stackweave-walker";

  /** How long a caller waits for it. */
  static final Duration DEADLINE = Duration.ofSeconds(60);

  static final String FAILED = "Sampling failed, and the running captures were ended: ";

  /** Asking the kernel whether the machine is crowded costs as much as several samples. */
  private static final long CROWD_CHECK_PERIOD = Duration.ofSeconds(1).toNanos();

  private final Sessions sessions;
  private final VitalSigns vitals;
  private final Job job;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final PriorityBoost urgency = new PriorityBoost();
  private @Nullable Thread thread;
  private long nextCrowdCheck = System.nanoTime();
  private volatile boolean closed;
  private volatile int tid;
  private volatile long finalCpuNanos;

  WalkerThread(Sessions sessions, VitalSigns vitals, Job job) {
    this.vitals = vitals;
    this.sessions = sessions;
    this.job = job;
  }

  /** Queues a task, and does not wait. */
  @Override
  public synchronized void execute(Runnable task) {
    if (closed) {
      throw new IllegalStateException("Stackweave is closed");
    }
    if (thread == null) {
      thread = Daemons.start(NAME, this::serve);
    }
    tasks.add(task);
    LockSupport.unpark(thread);
  }

  /** Waits for a task's result, and throws what it threw. */
  <T> T call(Supplier<T> task) {
    return Daemons.await(
        CompletableFuture.supplyAsync(task, this), DEADLINE, "Stackweave's walker");
  }

  void run(Runnable task) {
    Daemons.await(CompletableFuture.runAsync(task, this), DEADLINE, "Stackweave's walker");
  }

  long cpuNanos() {
    return tid == 0 ? finalCpuNanos : Math.max(finalCpuNanos, OwnCalls.threadCpuTime(tid));
  }

  /** Runs the tasks that wait, ends every session, and stops. */
  void close(Duration deadline) throws InterruptedException {
    Thread running;
    synchronized (this) {
      closed = true;
      running = thread;
    }
    if (running != null) {
      LockSupport.unpark(running);
      running.join(deadline.toMillis());
    }
  }

  private void serve() {
    tid = OwnCalls.currentTid();
    while (!closed || !tasks.isEmpty()) {
      try {
        turn();
      } catch (RuntimeException | Error e) {
        abandon(e);
      }
    }
    try {
      sessions.endAll();
    } catch (RuntimeException | Error e) {
      abandon(e);
    }
    finalCpuNanos = cpuNanos();
    tid = 0;
  }

  private void turn() {
    Runnable task = tasks.poll();
    if (task != null || !sessions.anyOnDemand() || System.nanoTime() - nextCrowdCheck > 0) {
      nextCrowdCheck = System.nanoTime() + CROWD_CHECK_PERIOD;
      urgency.set(task != null || sessions.anyOnDemand());
    }
    if (task != null) {
      task.run();
    }
    long wait = sessions.tick();
    if (sessions.allRunning()) {
      job.worked();
    }
    rest(wait);
  }

  /** Looking for pauses costs far less than a turn, and is due more often. */
  private void rest(long nanos) {
    long began = System.nanoTime();
    while (true) {
      long nextLook = vitals.tick();
      long left = nanos == Sessions.IDLE ? nanos : nanos - (System.nanoTime() - began);
      if (!tasks.isEmpty() || closed) {
        return;
      }
      pause(Math.min(left, nextLook));
      if (left <= nextLook) {
        return;
      }
    }
  }

  /**
   * With a full heap even failing can fail. Sampling has stopped by then, and the rest can wait.
   */
  private void abandon(Throwable cause) {
    do {
      try {
        sessions.abandon(cause);
        break;
      } catch (RuntimeException | Error stillFull) {
        pause(job.failed(FAILED, cause));
      }
    } while (!closed);
    // A process that ends under a command is no failure of ours, and its capture says so.
    if (!sessions.haveLostTheProbe()) {
      job.failed(FAILED, cause);
    }
  }

  private void pause(long nanos) {
    // An application that interrupts every thread must not make this one spin.
    Thread.interrupted();
    if (nanos == Sessions.IDLE) {
      LockSupport.park(this);
    } else {
      LockSupport.parkNanos(this, nanos);
    }
  }
}
