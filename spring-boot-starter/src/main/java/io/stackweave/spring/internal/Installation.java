package io.stackweave.spring.internal;

import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.jmx.CaptureExporter;
import io.stackweave.otel.ProfileExporter;
import io.stackweave.otel.SpanLinks;
import java.util.Map;

/** One application context's profiler and exporter. */
public final class Installation implements AutoCloseable {
  private final Settings settings;
  private final String applicationName;
  private final Stackweave stackweave;
  private final ProfileExporter exporter;

  public Installation(Settings settings, String applicationName) {
    this.settings = settings;
    this.applicationName = applicationName.strip();
    SpanLinks.install(settings);
    stackweave = Stackweave.open(settings);
    Map<String, String> resource =
        applicationName.isBlank() ? Map.of() : Map.of("service.name", applicationName.strip());
    exporter = ProfileExporter.create(stackweave, settings, resource);
  }

  public Settings settings() {
    return settings;
  }

  /** Empty if it has none. */
  public String applicationName() {
    return applicationName;
  }

  public Stackweave stackweave() {
    return stackweave;
  }

  public CaptureExporter exporter() {
    return CaptureExporter.of(exporter);
  }

  public void useResource(Map<String, ?> attributes) {
    exporter.useResource(attributes);
  }

  /** The profiler goes first, so that the last period of continuous mode is still sent. */
  @Override
  public void close() {
    try (exporter) {
      stackweave.close();
    }
  }
}
