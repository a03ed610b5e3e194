package io.stackweave.agent.internal.runtime;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.agent.internal.control.CommandLink;
import io.stackweave.agent.internal.control.Profiler;
import io.stackweave.agent.internal.control.Reply;
import io.stackweave.agent.internal.control.UnavailableException;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.session.AttendedCapture;
import java.io.IOException;
import java.util.function.Supplier;

/** The agent's own Stackweave, as the command line uses it. */
record OwnProfiler(Stackweave stackweave, Settings settings, Supplier<String> wholeStatus)
    implements Profiler {
  @Override
  public String status() {
    return wholeStatus.get();
  }

  @Override
  public void requireAvailable() {
    if (!stackweave.available()) {
      throw new UnavailableException(stackweave.status());
    }
  }

  @Override
  public Started snapshot(String threads) {
    return begin(CaptureOptions.of(Event.SNAPSHOT).withThreads(threads));
  }

  @Override
  public Started start(String options) {
    return begin(CaptureOptions.parse(options));
  }

  @Override
  public Started recent(String options) {
    CaptureOptions wanted = CaptureOptions.parse(options);
    return new Finished(
        stackweave.recent(wanted.event(), wanted.duration(), "the history of continuous mode"));
  }

  private record Finished(Capture capture) implements Started {
    @Override
    public long id() {
      return capture.id();
    }

    @Override
    public void finish(CommandLink command) throws IOException {
      Reply.writeRecording(command.out(), RecordedCapture.recordingOf(capture));
    }
  }

  private Started begin(CaptureOptions options) {
    AttendedCapture capture = AttendedCapture.start(stackweave, options);
    return new Started() {
      @Override
      public long id() {
        return capture.id();
      }

      @Override
      public void finish(CommandLink command) throws IOException {
        String symbolsPath = settings.text("symbols.path").orElse("");
        Capture finished = capture.finish(own -> command.names(symbolsPath, own));
        Reply.writeRecording(command.out(), RecordedCapture.recordingOf(finished));
      }
    };
  }
}
