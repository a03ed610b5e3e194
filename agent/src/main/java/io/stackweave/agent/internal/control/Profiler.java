package io.stackweave.agent.internal.control;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.probe.Probe;
import java.io.IOException;

/** The Stackweave that serves the command line: the agent's own, or another copy in this JVM. */
public interface Profiler {
  /** What works and, for what does not, the cause and the cure. */
  String status();

  /** Throws an {@link UnavailableException} if it can take no capture. */
  void requireAvailable();

  /** The last samples of continuous mode, as far back as the duration, as a zip of OTF2. */
  byte[] recent(CaptureOptions options) throws IOException;

  /** The probe that it has loaded. */
  Probe probe();
}
