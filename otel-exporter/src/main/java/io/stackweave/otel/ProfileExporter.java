package io.stackweave.otel;

import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.ExportStatus;
import io.stackweave.ExportStatus.Cause;
import io.stackweave.ExportStatus.State;
import io.stackweave.Exporter;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.internal.bridge.Supervised;
import io.stackweave.otel.internal.config.ExportOff;
import io.stackweave.otel.internal.config.ExportSettings;
import io.stackweave.otel.internal.config.OtelVariables;
import io.stackweave.otel.internal.config.ProfileResource;
import io.stackweave.otel.internal.delivery.Courier;
import io.stackweave.otel.internal.delivery.Outbox;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends captures, and every period of continuous mode, to an OTLP receiver. Thread-safe. Only
 * {@link #close} waits; close it after Stackweave, so that the last period is sent too.
 *
 * <p>The counters count captures and periods, however many requests each one takes.
 */
public final class ProfileExporter implements Exporter, AutoCloseable {
  private static final String THREAD = "stackweave-export";
  private static final Outbox.Counts NOTHING = new Outbox.Counts(0, 0, 0, 0);

  private final Stackweave stackweave;
  private final ProfileResource resource;
  private final @Nullable Courier courier;

  /** Where it sends or, with no courier, why it does not. */
  private final String description;

  private final Cause whyOff;

  private final CaptureListener periods =
      new CaptureListener() {
        @Override
        public void periodEnded(Capture period) {
          submit(period);
        }
      };

  private ProfileExporter(
      Stackweave stackweave,
      ProfileResource resource,
      @Nullable Courier courier,
      String description,
      Cause whyOff) {
    this.stackweave = stackweave;
    this.resource = resource;
    this.courier = courier;
    this.description = description;
    this.whyOff = whyOff;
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
          String.valueOf(e.getMessage()),
          e instanceof ExportOff off ? off.why() : Cause.BAD_SETTING);
    }
    ProfileResource resource = new ProfileResource(defaultResource, export.resource());
    Supervised supervised =
        stackweave instanceof Diagnostics it ? it.supervise(THREAD) : Supervised.alone(THREAD);
    ProfileExporter exporter =
        new ProfileExporter(
            stackweave,
            resource,
            new Courier(export, resource, supervised),
            export.destination().toString(),
            Cause.NONE);
    stackweave.addListener(exporter.periods);
    return exporter;
  }

  /**
   * Makes profiles carry these resource attributes: those of the application's own SDK. What tells
   * replicas apart is added if it is missing. Values are strings, booleans, longs, doubles or lists
   * of those. With span links on, the SDK's resource is found without this call, but only once a
   * span has been current.
   */
  public void useResource(Map<String, ?> attributes) {
    resource.use(attributes);
  }

  /** Whether it has an endpoint and valid settings. */
  @Override
  public boolean configured() {
    return courier != null;
  }

  /** Queues a capture without waiting, and says for people how it stands. */
  @Override
  public String export(Capture capture) {
    return submit(capture).message();
  }

  @Override
  public ExportStatus submit(Capture capture) {
    if (courier == null) {
      return refusal(capture, whyOff, description);
    }
    if (capture.count() == 0) {
      return refusal(capture, Cause.NO_SAMPLES, "it has no samples");
    }
    return courier.accept(
        capture, stackweave instanceof Diagnostics it && it.continuous(capture.event()));
  }

  /** It remembers the last 1,000 captures that were queued. */
  @Override
  public Optional<ExportStatus> statusOf(long captureId) {
    return courier == null ? Optional.empty() : courier.statusOf(captureId);
  }

  @Override
  public List<String> statusLines() {
    Stream<String> omissions = Stream.ofNullable(courier).flatMap(it -> it.omission().stream());
    return Stream.concat(omissions, Stream.of("Span links: " + SpanLinks.status())).toList();
  }

  /**
   * One line for people, which begins with {@code on}, {@code failing}, {@code off} or {@code
   * closed}.
   */
  @Override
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
  @Override
  public long sent() {
    return counts().sent();
  }

  /** How many wait or are being sent. */
  @Override
  public long queued() {
    return counts().queued();
  }

  /** About how much heap those take. */
  public long queuedBytes() {
    return counts().queuedBytes();
  }

  /** How many were refused wholly or in part, pushed out of a full queue, or left at shutdown. */
  @Override
  public long dropped() {
    return counts().dropped();
  }

  /**
   * The latest error or warning, with its time and likely cure, or empty. It holds no header value.
   */
  @Override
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

  private static ExportStatus refusal(Capture capture, Cause cause, String why) {
    return new ExportStatus(
        capture.id(), State.REFUSED, cause, "Capture " + capture.id() + " was not queued: " + why);
  }

  private Outbox.Counts counts() {
    return courier == null ? NOTHING : courier.counts();
  }
}
