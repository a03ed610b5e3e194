package io.stackweave.agent.internal.runtime;

import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
import io.stackweave.agent.internal.control.Profiler;
import io.stackweave.agent.internal.control.Reply;
import io.stackweave.agent.internal.control.UnavailableException;
import io.stackweave.internal.output.RecordedCapture;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.function.Supplier;

/** The agent's own Stackweave, as the command line uses it. */
record OwnProfiler(Stackweave stackweave, Supplier<String> wholeStatus) implements Profiler {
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
  public long snapshot(String threads) {
    return stackweave.snapshot(threads).id();
  }

  @Override
  public long start(String options) {
    return stackweave.start(CaptureOptions.parse(options));
  }

  @Override
  public void stop(long id) {
    stackweave.stop(id);
  }

  @Override
  public void send(long id, DataOutputStream out) throws IOException {
    Reply.writeRecording(out, RecordedCapture.recordingOf(stackweave.capture(id)));
  }
}
