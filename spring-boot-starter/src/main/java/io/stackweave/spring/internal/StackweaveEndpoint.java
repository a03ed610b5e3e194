package io.stackweave.spring.internal;

import static org.springframework.util.MimeTypeUtils.ALL_VALUE;
import static org.springframework.util.MimeTypeUtils.APPLICATION_JSON;
import static org.springframework.util.MimeTypeUtils.TEXT_HTML_VALUE;

import io.stackweave.BusyException;
import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.CaptureSummary;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.UnknownCaptureException;
import io.stackweave.internal.bridge.Formats;
import io.stackweave.jmx.CaptureExporter;
import io.stackweave.jmx.JmxBridge;
import io.stackweave.jmx.internal.beans.CaptureRow;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.io.ClassPathResource;
import org.springframework.lang.Nullable;
import org.springframework.util.MimeType;

/**
 * The actuator endpoint. Parameters are strings, so that a bad one gets our reason and not a failed
 * conversion. The optional ones carry Spring's own Nullable, the only one that Boot 3 and 4 both
 * read.
 */
@WebEndpoint(id = "stackweave")
public final class StackweaveEndpoint {
  private static final int CONFLICT = 409;
  private static final String CAPTURES = "captures";

  private final Stackweave stackweave;
  private final CaptureExporter exporter;
  private final JmxBridge bridge;

  public StackweaveEndpoint(Stackweave stackweave, CaptureExporter exporter, JmxBridge bridge) {
    this.stackweave = stackweave;
    this.exporter = exporter;
    this.bridge = bridge;
  }

  /** {@code GET /}. */
  @ReadOperation
  public Map<String, Object> status() {
    Map<String, Object> body = new LinkedHashMap<>();
    body.put("available", stackweave.available());
    body.put("status", bridge.status());
    body.put("continuous", stackweave.continuous());
    body.put(
        CAPTURES,
        stackweave.captures().stream()
            .sorted(Comparator.comparingLong(CaptureSummary::id).reversed())
            .map(CaptureRow::of)
            .toList());
    return OperationResponseBody.of(body);
  }

  /** {@code GET /} from a browser. */
  @ReadOperation(produces = TEXT_HTML_VALUE)
  public WebEndpointResponse<Object> page() throws IOException {
    return new WebEndpointResponse<>(
        new ClassPathResource("console.html", getClass()).getContentAsByteArray(),
        MimeType.valueOf(Formats.contentType("html")));
  }

  /** {@code GET /threaddump}. */
  @ReadOperation(produces = ALL_VALUE)
  public WebEndpointResponse<Object> threadDump(
      @Selector String name,
      @Nullable View view,
      @Nullable String format,
      @Nullable String threads) {
    return answer(
        () -> {
          expect(name, "threaddump");
          return output(() -> stackweave.snapshot(orEmpty(threads)), view, format);
        });
  }

  /** {@code GET /captures/{id}}. */
  @ReadOperation(produces = ALL_VALUE)
  public WebEndpointResponse<Object> capture(
      @Selector String name,
      @Selector String id,
      @Nullable View view,
      @Nullable String format,
      @Nullable String trace,
      @Nullable String wait) {
    return answer(
        () -> {
          long number = number(name, id);
          boolean waits = given("wait", wait).flag("wait", false);
          return output(
              () -> ofTrace(waits ? stackweave.await(number) : stackweave.capture(number), trace),
              view,
              format);
        });
  }

  /** {@code POST /}. */
  @WriteOperation
  public WebEndpointResponse<Object> start(
      @Nullable String event,
      @Nullable String duration,
      @Nullable String interval,
      @Nullable String threads,
      @Nullable String reason) {
    return answer(
        () -> {
          CaptureOptions plain = CaptureOptions.of(event(event));
          CaptureOptions options =
              plain
                  .withDuration(given("duration", duration).duration("duration", plain.duration()))
                  .withInterval(given("interval", interval).duration("interval", plain.interval()))
                  .withThreads(orEmpty(threads))
                  .withReason(orEmpty(reason));
          return ok("id", stackweave.start(options));
        });
  }

  /** {@code POST /recent}. */
  @WriteOperation
  public WebEndpointResponse<Object> recent(
      @Selector String name, @Nullable String event, @Nullable String duration) {
    return answer(
        () -> {
          expect(name, "recent");
          Duration window =
              given("duration", duration).duration("duration", Duration.ofSeconds(30));
          String reason = "the last " + window.toSeconds() + "s of continuous mode";
          return ok("id", stackweave.recent(event(event), window, reason).id());
        });
  }

  /** {@code POST /captures/{id}/export}. */
  @WriteOperation
  public WebEndpointResponse<Object> export(
      @Selector String name, @Selector String id, @Selector String action) {
    return answer(
        () -> {
          expect(action, "export");
          return ok("export", exporter.export(stackweave.capture(number(name, id))));
        });
  }

  /** {@code DELETE /captures/{id}} ends it early, and keeps what it has. */
  @DeleteOperation
  public WebEndpointResponse<Object> stop(@Selector String name, @Selector String id) {
    return answer(() -> ok("id", stackweave.stop(number(name, id)).id()));
  }

  private WebEndpointResponse<Object> answer(Supplier<WebEndpointResponse<Object>> operation) {
    try {
      return operation.get();
    } catch (UnknownCaptureException | UnknownPathException e) {
      return error(WebEndpointResponse.STATUS_NOT_FOUND, e);
    } catch (IllegalArgumentException e) {
      return error(WebEndpointResponse.STATUS_BAD_REQUEST, e);
    } catch (BusyException e) {
      return error(CONFLICT, e);
    } catch (IllegalStateException e) {
      return error(
          stackweave.available() ? CONFLICT : WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE, e);
    }
  }

  /** Checks the format first, so that a bad request takes no snapshot and waits for nothing. */
  private static WebEndpointResponse<Object> output(
      Supplier<Capture> capture, @Nullable View view, @Nullable String format) {
    String request =
        given("format", format)
            .text("format")
            .orElse(Objects.requireNonNullElse(view, View.TEXT).name());
    MimeType type = MimeType.valueOf(Formats.contentType(request));
    return new WebEndpointResponse<>(capture.get().toBytes(request), type);
  }

  private static Capture ofTrace(Capture capture, @Nullable String trace) {
    return trace == null ? capture : capture.forTrace(trace);
  }

  private static Event event(@Nullable String name) {
    return given("event", name).text("event").map(CaptureOptions::event).orElse(Event.CPU);
  }

  private static long number(String collection, String id) {
    expect(collection, CAPTURES);
    if (!id.matches("\\d{1,18}")) {
      throw new IllegalArgumentException(
          "The id is \"" + id + "\"; give a capture's number, or 0 for the latest finished one");
    }
    return Long.parseLong(id);
  }

  private static void expect(String segment, String known) {
    if (!segment.equals(known)) {
      throw new UnknownPathException(segment, known);
    }
  }

  private static Settings given(String name, @Nullable String value) {
    return Settings.empty().with(name, orEmpty(value));
  }

  private static String orEmpty(@Nullable String value) {
    return Objects.requireNonNullElse(value, "");
  }

  private static WebEndpointResponse<Object> ok(String key, Object value) {
    return new WebEndpointResponse<>(OperationResponseBody.of(Map.of(key, value)));
  }

  private static WebEndpointResponse<Object> error(int status, RuntimeException cause) {
    Map<String, String> body = Map.of("error", String.valueOf(cause.getMessage()));
    return new WebEndpointResponse<>(OperationResponseBody.of(body), status, APPLICATION_JSON);
  }

  private static final class UnknownPathException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnknownPathException(String segment, String known) {
      super("Unknown path \"" + segment + "\"; allowed here: " + known);
    }
  }
}
