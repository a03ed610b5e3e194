package io.stackweave.internal.session;

import io.stackweave.internal.sampling.DrainPace;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.SelfTest;
import io.stackweave.internal.sampling.Unwinder;
import java.util.ArrayList;
import java.util.List;

/**
 * The running sessions. The probe is active for as long as there is one. For the walker's thread.
 */
final class Sessions {
  /** What {@link #tick} returns when nothing is to be done until something is asked. */
  static final long IDLE = -1;

  private final Sampler sampler;
  private final Unwinder unwinder;
  private final DrainPace pace;
  private final List<Session> running = new ArrayList<>();
  private boolean tested;

  Sessions(Sampler sampler, Unwinder unwinder, DrainPace pace) {
    this.sampler = sampler;
    this.unwinder = unwinder;
    this.pace = pace;
  }

  /** Makes the probe and the walker ready. They stay so until a tick finds no session. */
  void activate() {
    sampler.activate();
    unwinder.prepare();
    if (!tested) {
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

  /** A copy. */
  <T extends Session> List<T> ofType(Class<T> type) {
    List<T> found = new ArrayList<>();
    for (Session session : running) {
      if (type.isInstance(session)) {
        found.add(type.cast(session));
      }
    }
    return found;
  }

  /** Does nothing if it has ended. */
  void end(Session session) {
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
    try {
      while (!running.isEmpty()) {
        running.remove(0).fail(cause);
      }
    } finally {
      sampler.deactivate();
    }
  }

  /** Does what is due, and returns how many nanoseconds to wait. */
  long tick() {
    long shortest = Long.MAX_VALUE;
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
      return IDLE;
    }
    long wait = pace.after(sampler.drain());
    sampler.maintain();
    return sampler.behind() ? 0 : Math.min(shortest, wait);
  }
}
