package io.stackweave.agent.internal.runtime;

import io.stackweave.CaptureOptions;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.agent.internal.control.Profiler;
import io.stackweave.agent.internal.control.UnavailableException;
import io.stackweave.internal.probe.Probe;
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
  public byte[] recent(CaptureOptions options) {
    return stackweave
        .recent(options.event(), options.duration(), "the history of continuous mode")
        .toBytes("otf2");
  }

  @Override
  public Probe probe() {
    return Probe.load(settings);
  }
}
