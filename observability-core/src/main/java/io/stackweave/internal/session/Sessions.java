package io.stackweave.internal.session;

import io.stackweave.internal.host.room.HeapRoom;
import io.stackweave.internal.host.room.Needs;
import io.stackweave.internal.sampling.DrainPace;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.SelfTest;
import io.stackweave.internal.sampling.Unwinder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The running sessions. The probe is active for as long as there is one. For the walker's thread.
 */
final class Sessions {
  /** What {@link #tick} returns when nothing is to be done until something is asked. */
  static final long IDLE = Long.MAX_VALUE;

  /** A heap that is short for this long is not just waiting for a collection. */
  private static final long LONGEST_SHORTAGE = TimeUnit.SECONDS.toNanos(1);

  private final Sampler sampler;
  private final Unwinder unwinder;
  private final DrainPace pace;
  private final List<Session> running = new ArrayList<>();
  private final List<StandingSession<?>> standing = new ArrayList<>();
  private boolean tested;
  private long lastHadHeap;

  Sessions(Sampler sampler, Unwinder unwinder, DrainPace pace) {
    this.sampler = sampler;
    this.unwinder = unwinder;
    this.pace = pace;
  }

  /** Makes the probe and the walker ready. They stay so until a tick finds no session. */
  void activate() {
    (tested ? Needs.CAPTURE : Needs.FIRST_CAPTURE).require();
    lastHadHeap = System.nanoTime();
    sampler.activate();
    unwinder.prepare();
    if (!tested && !sampler.probe().link().isRemote()) {
      tested = true;
      SelfTest.run(sampler, unwinder);
    }
  }

  void start(Session session) {
    try {
      activate();
      session.start();
      running.add(session);
      pace.reset();
    } catch (RuntimeException | Error e) {
      session.fail(e);
      throw e;
    }
  }

  /** Starts it now, and again whenever it has failed, until it is ended. */
  void keepRunning(StandingSession<?> session) {
    standing.add(session);
    restart(session);
  }

  private void restart(StandingSession<?> session) {
    try {
      start(session);
    } catch (RuntimeException | Error e) {
      // It has told the supervisor, and knows when to try again.
    }
  }

  /** Whether any runs that somebody has asked for. */
  boolean anyOnDemand() {
    return running.size() > standing.size();
  }

  /** Whether none waits to be begun anew. */
  boolean allRunning() {
    return standing.stream().allMatch(session -> session.current() != null);
  }

  /** A copy. */
  <T extends Session> List<T> ofType(Class<T> type) {
    return running.stream().filter(type::isInstance).map(type::cast).toList();
  }

  /** Does nothing if it has ended. */
  void end(Session session) {
    standing.remove(session);
    if (running.remove(session)) {
      try {
        session.end();
      } catch (RuntimeException | Error e) {
        session.fail(e);
        throw e;
      }
    }
  }

  void endAll() {
    while (!running.isEmpty()) {
      end(running.get(0));
    }
    sampler.deactivate();
  }

  /** Stops all sampling without reading the ring, after something that may well happen again. */
  void abandon(Throwable cause) {
    sampler.deactivate();
    while (!running.isEmpty()) {
      Session session = running.remove(0);
      try {
        session.fail(cause);
      } catch (OutOfMemoryError stillFull) {
        // It is there for the next call.
        running.add(0, session);
        throw stillFull;
      }
    }
  }

  /** Does what is due, and returns how many nanoseconds to wait. */
  long tick() {
    long shortest = Long.MAX_VALUE;
    for (StandingSession<?> session : standing) {
      if (session.untilRetry() == 0) {
        restart(session);
      }
      shortest = Math.min(shortest, session.untilRetry());
    }
    for (int i = 0; i < running.size(); ) {
      Session session = running.get(i);
      long wait = session.tick();
      if (wait == Session.OVER) {
        end(session);
      } else {
        shortest = Math.min(shortest, wait);
        i++;
      }
    }
    if (running.isEmpty()) {
      sampler.deactivate();
      return shortest;
    }
    watchHeap();
    long wait = pace.after(sampler.drain(), sampler.maintain());
    return sampler.behind() ? 0 : Math.min(shortest, wait);
  }

  /**
   * Throws if the heap has filled up since the captures began, which ends them and frees theirs.
   */
  private void watchHeap() {
    if (!HeapRoom.isShort()) {
      lastHadHeap = System.nanoTime();
    } else if (System.nanoTime() - lastHadHeap > LONGEST_SHORTAGE) {
      HeapRoom.require(0, "Sampling", "It has been stopped, to leave that to the application.");
    }
  }

  boolean haveLostTheProbe() {
    return sampler.probe().link().isLost();
  }
}
