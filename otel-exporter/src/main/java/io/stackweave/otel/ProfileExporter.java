package io.stackweave.otel;

import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.otel.internal.config.ExportSettings;
import io.stackweave.otel.internal.config.OtelVariables;
import io.stackweave.otel.internal.config.ProfileResource;
import io.stackweave.otel.internal.delivery.Courier;
import io.stackweave.otel.internal.delivery.Outbox;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sends captures, and every period of continuous mode, to an OTLP receiver. Thread-safe. Only
 * {@link #close} waits; close it after Stackweave, so that the last period is sent too.
 *
 * <p>The counters count captures and periods, however many requests each one takes.
 */
public final class ProfileExporter implements AutoCloseable {
  private static final Outbox.Counts NOTHING = new Outbox.Counts(0, 0, 0, 0);

  private final Stackweave stackweave;
  private final ProfileResource resource;
  private final @Nullable Courier courier;

  /** Where it sends or, with no courier, why it does not. */
  private final String description;

  private final CaptureListener periods =
      new CaptureListener() {
        @Override
        public void periodEnded(Capture period) {
          export(period);
        }
      };

  private ProfileExporter(
      Stackweave stackweave,
      ProfileResource resource,
      @Nullable Courier courier,
      String description) {
    this.stackweave = stackweave;
    this.resource = resource;
    this.courier = courier;
    this.description = description;
  }

  /**
   * Follows the {@code export.*} settings and the {@code OTEL_*} variables. A bad one is not
   * thrown: {@link #status} says what is wrong. No thread starts until there is something to send.
   */
  public static ProfileExporter create(Stackweave stackweave, Settings settings) {
    return create(stackweave, settings, Map.of());
  }

  /**
   * The same, with resource attributes, such as {@code service.name}, for those that the {@code
   * OTEL_*} variables do not set.
   */
  public static ProfileExporter create(
      Stackweave stackweave, Settings settings, Map<String, String> defaultResource) {
    ExportSettings export;
    try {
      export = ExportSettings.read(settings, OtelVariables.ofThisProcess());
    } catch (IllegalArgumentException e) {
      return new ProfileExporter(
          stackweave,
          new ProfileResource(Map.of(), Map.of()),
          null,
          String.valueOf(e.getMessage()));
    }
    ProfileResource resource = new ProfileResource(defaultResource, export.resource());
    ProfileExporter exporter =
        new ProfileExporter(
            stackweave, resource, new Courier(export, resource), export.destination().toString());
    stackweave.addListener(exporter.periods);
    return exporter;
  }

  /**
   * Makes profiles carry exactly these resource attributes: those of the application's own SDK.
   * Values are strings, booleans, longs, doubles or lists of those. With span links on, the SDK's
   * resource is found without this call, but only once a span has been current.
   */
  public void useResource(Map<String, ?> attributes) {
    resource.use(attributes);
  }

  /** Whether it has an endpoint and valid settings. */
  public boolean configured() {
    return courier != null;
  }

  /** Queues a capture without waiting, and says for people how it stands. */
  public String export(Capture capture) {
    String name = "Capture " + capture.id();
    if (courier == null) {
      return name + " was not queued: " + description;
    }
    if (capture.count() == 0) {
      return name + " was not queued: it has no samples";
    }
    if (!courier.accept(RecordedCapture.recordingOf(capture))) {
      return name + " was not queued: the exporter is closed";
    }
    return name
        + " is queued for "
        + description
        + (courier.failing() ? ". The last attempt failed: " + courier.lastError() : "");
  }

  /**
   * One line for people, which begins with {@code on}, {@code failing}, {@code off} or {@code
   * closed}.
   */
  public String status() {
    if (courier == null) {
      return "off: " + description;
    }
    Outbox.Counts counts = courier.counts();
    boolean failing = courier.failing();
    return (courier.closed() ? "closed" : failing ? "failing" : "on")
        + (": " + description + "; " + counts.sent() + " sent, ")
        + (counts.queued() + " queued, " + counts.dropped() + " dropped")
        + (failing ? "; " + courier.lastError() : "");
  }

  /** How many the receiver has accepted whole. */
  public long sent() {
    return counts().sent();
  }

  /** How many wait or are being sent. */
  public long queued() {
    return counts().queued();
  }

  /** About how much heap those take. */
  public long queuedBytes() {
    return counts().queuedBytes();
  }

  /** How many were refused wholly or in part, pushed out of a full queue, or left at shutdown. */
  public long dropped() {
    return counts().dropped();
  }

  /**
   * The latest error or warning, with its time and likely cure, or empty. It holds no header value.
   */
  public String lastError() {
    return courier == null ? "" : courier.lastError();
  }

  /** Sends what is queued, waiting no longer than {@code export.shutdown-timeout}. */
  @Override
  public void close() {
    if (courier != null) {
      stackweave.removeListener(periods);
      courier.close();
    }
  }

  private Outbox.Counts counts() {
    return courier == null ? NOTHING : courier.counts();
  }
}
