package io.stackweave.agent.internal.runtime;

/** What is left of {@code stackweave:type=Profiler} after a start that has thrown. */
public interface FailedStartMXBean {
  boolean isAvailable();

  String getStatus();
}
