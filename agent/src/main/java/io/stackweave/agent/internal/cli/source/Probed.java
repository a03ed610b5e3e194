package io.stackweave.agent.internal.cli.source;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.agent.internal.cli.terminal.Interrupt;
import io.stackweave.agent.internal.cli.terminal.Progress;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.diagnosis.EngineSubject;
import io.stackweave.internal.diagnosis.Subject;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.probe.SocketLink;
import io.stackweave.internal.session.Engines;
import java.util.concurrent.CompletableFuture;

/** A JVM that has the probe in it. The engine runs here, in the command's own JVM. */
final class Probed implements Source, AutoCloseable {
  private final SocketLink link;
  private final Stackweave engine;

  Probed(SocketLink link, Settings settings, boolean allLines) {
    this.link = link;
    engine = Engines.open(link, link.pid(), settings, allLines);
  }

  @Override
  public Subject subject() {
    return new EngineSubject(engine);
  }

  @Override
  public Recording dump(CaptureOptions options) {
    return RecordedCapture.recordingOf(engine.await(engine.start(options)));
  }

  @Override
  public Recording profile(CaptureOptions options) throws InterruptedException {
    CompletableFuture<Void> interrupted = Interrupt.catchSignals();
    long id = engine.start(options);
    CompletableFuture<Capture> result = CompletableFuture.supplyAsync(() -> engine.await(id));
    CompletableFuture<Object> ended = CompletableFuture.anyOf(interrupted, result);
    if (options.event() == Event.RETAINED) {
      Progress.await("Reading the heap of process " + link.pid(), ended);
    } else {
      Progress.await(
          options.event() + " profile of process " + link.pid(), options.duration(), ended);
    }
    Capture capture = interrupted.isDone() ? engine.stop(id) : engine.await(id);
    // Some formats have no place for a note.
    if (capture.notes().contains(Engines.CUT_SHORT)) {
      System.err.println(Engines.CUT_SHORT);
    }
    return RecordedCapture.recordingOf(capture);
  }

  /** The probe stops when the link ends, and the engine's threads end with this command. */
  @Override
  public void close() {
    link.close();
  }
}
