package io.stackweave.internal.session;

import io.stackweave.BusyException;
import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.host.room.Needs;
import io.stackweave.internal.store.CaptureStore;
import io.stackweave.internal.store.RunningCapture;

/** The captures that were asked for: one profile of each event at a time, and snapshots in turn. */
final class OnDemand {
  private final WalkerThread walker;
  private final Sessions sessions;
  private final SessionFactory factory;
  private final CaptureStore store;

  // For the walker's thread.
  private final SnapshotQueue snapshots = new SnapshotQueue();

  OnDemand(WalkerThread walker, Sessions sessions, SessionFactory factory, CaptureStore store) {
    this.walker = walker;
    this.sessions = sessions;
    this.factory = factory;
    this.store = store;
  }

  /** Returns once a profile's sampling has begun, or a snapshot has its place in the queue. */
  RunningCapture start(CaptureOptions options) {
    if (options.event() != Event.SNAPSHOT) {
      Needs.CAPTURE.refuseIfHeapIsFull();
      return walker.call(() -> startProfile(options));
    }
    RunningCapture capture = store.begin(options);
    try {
      Needs.CAPTURE.refuseIfHeapIsFull();
      walker.execute(() -> queueSnapshot(capture));
    } catch (RuntimeException | Error e) {
      store.fail(capture, e);
    }
    return capture;
  }

  /** Ends a profile early. */
  void stop(long id) {
    walker.run(
        () -> {
          for (CaptureSession profile : sessions.ofType(CaptureSession.class)) {
            if (profile.capture().id() == id) {
              sessions.end(profile);
            }
          }
        });
  }

  private RunningCapture startProfile(CaptureOptions options) {
    for (CaptureSession profile : sessions.ofType(CaptureSession.class)) {
      RunningCapture busy = profile.capture();
      if (busy.options().event() == options.event()) {
        throw new BusyException(
            "Capture "
                + busy.id()
                + " ("
                + busy.options()
                + ") is running; wait for it, or stop it");
      }
    }
    CaptureSession profile = factory.once(store.begin(options));
    sessions.start(profile);
    return profile.capture();
  }

  private void queueSnapshot(RunningCapture capture) {
    try {
      boolean idle = snapshots.isEmpty();
      snapshots.add(factory.once(capture));
      if (idle) {
        sessions.start(snapshots);
      }
    } catch (RuntimeException | Error e) {
      store.fail(capture, e);
    }
  }
}
