package io.stackweave.jmx.internal.beans;

/** The MBean {@code stackweave:type=Exporter}. */
@Described("The sending of profiles to an OpenTelemetry collector")
public interface ExporterMXBean {
  @Described("Whether there is a collector to send to")
  boolean isConfigured();

  @Described("Where profiles go, or why they go nowhere")
  String getStatus();

  @Described("Profiles that the collector has accepted")
  long getSent();

  @Described("Profiles that are waiting now")
  long getQueued();

  @Described("Profiles that were given up")
  long getDropped();

  @Described("The latest failure with its likely cure, or empty")
  String getLastError();
}
