package io.stackweave.agent.internal.control;

/** The part of the Profiler MBean that the command line uses. */
public interface RemoteProfiler {
  String NAME = "stackweave:type=Profiler";

  boolean isAvailable();

  String getStatus();

  long snapshot(String threads);

  long start(String options);

  void stop(long id);

  byte[] download(long id, String format);
}
