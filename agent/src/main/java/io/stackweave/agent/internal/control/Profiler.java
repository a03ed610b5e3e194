package io.stackweave.agent.internal.control;

import java.io.DataOutputStream;
import java.io.IOException;

/** The Stackweave that serves the command line: the agent's own, or another copy in this JVM. */
public interface Profiler {
  /** What works and, for what does not, the cause and the cure. */
  String status();

  /** Throws an {@link UnavailableException} if it can take no capture. */
  void requireAvailable();

  /** Returns the capture's id. */
  long snapshot(String threads);

  /** Starts a profile, and returns its id. */
  long start(String options);

  void stop(long id);

  /** Writes a finished capture as a {@link Reply}. */
  void send(long id, DataOutputStream out) throws IOException;
}
