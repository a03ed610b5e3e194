package io.stackweave.internal.session;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Stackweave;
import io.stackweave.internal.host.Daemons;
import io.stackweave.internal.store.Finisher;
import io.stackweave.internal.store.RunningCapture;
import io.stackweave.internal.walker.Place;
import java.util.function.UnaryOperator;

/**
 * A capture whose native frames are named by whoever waits for it, on that thread and however
 * slowly. The agent has the command's JVM name them. It is then kept and announced as any other.
 */
public final class AttendedCapture {
  private final OnDemand onDemand;
  private final Finisher finisher;
  private final RunningCapture capture;

  AttendedCapture(OnDemand onDemand, Finisher finisher, CaptureOptions options) {
    this.onDemand = onDemand;
    this.finisher = finisher;
    capture = onDemand.start(options, true);
  }

  /** As {@link Stackweave#start}, of a Stackweave that is available. */
  public static AttendedCapture start(Stackweave stackweave, CaptureOptions options) {
    return ((Engine) stackweave).startAttended(options);
  }

  public long id() {
    return capture.id();
  }

  /**
   * As {@link Stackweave#stop}.
   *
   * @param names is given this process's own names, and returns those to use
   */
  public Capture finish(UnaryOperator<Place.NativeNames> names) {
    if (capture.options().event() != Event.SNAPSHOT && !capture.result().isDone()) {
      onDemand.stop(id());
    }
    finisher.finishOnCaller(capture, names, WalkerThread.DEADLINE);
    return Daemons.await(capture.result(), WalkerThread.DEADLINE, "Capture " + id());
  }
}
