package io.stackweave.agent.internal.runtime;

import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.agent.internal.cli.Destination;
import io.stackweave.internal.output.RecordedCapture;
import java.io.IOException;
import java.time.Duration;

/**
 * The profile that the setting {@code profile} asks for. It begins before {@code main}, and is
 * written when the JVM exits or its duration has passed. Whoever asks for it waits for a file, and
 * reads no MBean, so it reports on standard error.
 */
final class WholeRunProfile implements CaptureListener {
  private static final Duration LONGEST = Duration.ofHours(24);

  private final Stackweave stackweave;
  private final Destination destination;
  private long id;
  private boolean written;

  private WholeRunProfile(Stackweave stackweave, Destination destination) {
    this.stackweave = stackweave;
    this.destination = destination;
  }

  static boolean isAskedFor(Settings settings) {
    return settings.text("profile").filter(text -> !text.matches("(?i)false|off|no")).isPresent();
  }

  /** Checks the settings and the file's folder before it loads the profiler. */
  static WholeRunProfile start(Settings settings, Services services) throws IOException {
    CaptureOptions options = options(settings);
    String pid = Long.toString(ProcessHandle.current().pid());
    String output = settings.text("output").orElse("stackweave-%p.html").replace("%p", pid);
    Destination destination = Destination.of(output, settings.text("format").orElse(""));
    WholeRunProfile profile = new WholeRunProfile(services.stackweave(), destination);
    profile.begin(options);
    return profile;
  }

  static void report(String message) {
    System.err.println("Stackweave: " + message);
  }

  /** Ends the profile, unless it has ended, and returns when its file is written. */
  void finish() {
    try {
      if (!isWritten()) {
        captureFinished(stackweave.stop(id));
      }
    } catch (RuntimeException | Error e) {
      report("The profile is lost. " + e.getMessage());
    }
  }

  @Override
  public synchronized void captureFinished(Capture capture) {
    if (capture.id() != id || written) {
      return;
    }
    written = true;
    try {
      report(destination.keep(RecordedCapture.recordingOf(capture)));
    } catch (IOException | IllegalArgumentException e) {
      report(String.valueOf(e.getMessage()));
    }
  }

  private synchronized void begin(CaptureOptions options) {
    stackweave.addListener(this);
    id = stackweave.start(options);
  }

  private synchronized boolean isWritten() {
    return written;
  }

  private static CaptureOptions options(Settings settings) {
    // A bare "profile" reads as true.
    String name = settings.text("profile").filter(text -> !text.equals("true")).orElse("cpu");
    Event event = CaptureOptions.event(name);
    if (event == Event.SNAPSHOT) {
      throw new IllegalArgumentException(
          "profile is \"" + name + "\", which takes no time; give an event such as cpu or wall");
    }
    return CaptureOptions.of(event)
        .withDuration(settings.duration("duration", LONGEST))
        .withInterval(settings.text("interval").orElse(""))
        .withThreads(settings.text("threads").orElse(""));
  }
}
