package io.stackweave.otel.internal.config;

import io.stackweave.ExportStatus.Cause;
import io.stackweave.Settings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that the exporter is told.
 *
 * @param bytesPerSecond 0 for no limit
 * @param resourceLimit how many resource attributes to send at most
 * @param threadAttributes null if only on-demand captures are to carry them
 * @param resource the resource attributes that the user set
 */
public record ExportSettings(
    Destination destination,
    long queueBytes,
    Duration shutdownTimeout,
    long bytesPerSecond,
    long resourceLimit,
    boolean resourceOnSamples,
    @Nullable Boolean threadAttributes,
    Map<String, String> resource) {
  private static final long DEFAULT_QUEUE_BYTES = 32L << 20;
  private static final int HEAP_SHARE = 16;

  /** Pyroscope takes 4 MiB a second. */
  private static final long DEFAULT_RATE = 3L << 20;

  /** Pyroscope has room for 30 labels, of which it adds 4 and a sample has up to 5. */
  private static final int DEFAULT_RESOURCE_LIMIT = 21;

  /**
   * Reads them.
   *
   * @throws IllegalArgumentException if nothing can be sent, with the cause and the cure
   */
  public static ExportSettings read(Settings settings, OtelVariables variables) {
    Sources sources = new Sources(settings, variables);
    String enabled = sources.setting("enabled");
    if (settings.text("export.enabled").isEmpty()
        && variables.get("OTEL_SDK_DISABLED").filter("true"::equalsIgnoreCase).isPresent()) {
      throw new ExportOff(
          Cause.DISABLED,
          "OTEL_SDK_DISABLED is true; set " + enabled + "=true to send profiles all the same");
    }
    if (!settings.flag("export.enabled", true)) {
      throw new ExportOff(Cause.DISABLED, enabled + " is false");
    }
    Destination destination =
        Destination.read(sources)
            .orElseThrow(
                () ->
                    new ExportOff(
                        Cause.NO_ENDPOINT,
                        "no endpoint is set; set " + sources.advice("endpoint")));
    Map<String, String> resource = new HashMap<>();
    variables
        .get("OTEL_RESOURCE_ATTRIBUTES")
        .ifPresent(text -> resource.putAll(OtelVariables.pairs("OTEL_RESOURCE_ATTRIBUTES", text)));
    variables.get("OTEL_SERVICE_NAME").ifPresent(name -> resource.put("service.name", name));
    return new ExportSettings(
        destination,
        settings.bytes(
            "export.queue-size",
            Math.min(DEFAULT_QUEUE_BYTES, Runtime.getRuntime().maxMemory() / HEAP_SHARE)),
        settings.duration("export.shutdown-timeout", Duration.ofSeconds(5)),
        settings.bytes("export.rate-limit", DEFAULT_RATE),
        Math.max(1, settings.count("export.resource-limit", DEFAULT_RESOURCE_LIMIT)),
        settings.flag("export.resource-on-samples", false),
        settings
            .text("export.thread-attributes")
            .map(unused -> settings.flag("export.thread-attributes", false))
            .orElse(null),
        Map.copyOf(resource));
  }
}
