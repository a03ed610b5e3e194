package io.stackweave.agent.internal.control;

import java.io.IOException;

/** The Stackweave that serves the command line: the agent's own, or another copy in this JVM. */
public interface Profiler {
  /** What works and, for what does not, the cause and the cure. */
  String status();

  /** Throws an {@link UnavailableException} if it can take no capture. */
  void requireAvailable();

  Started snapshot(String threads);

  Started start(String options);

  /** The last samples of continuous mode, as far back as the options' duration. */
  Started recent(String options);

  /** A capture that a command waits for. */
  interface Started {
    long id();

    /** Ends it, and writes it as a {@link Reply}. */
    void finish(CommandLink command) throws IOException;
  }
}
