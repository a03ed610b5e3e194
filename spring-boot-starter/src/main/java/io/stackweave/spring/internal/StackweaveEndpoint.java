package io.stackweave.spring.internal;

import static org.springframework.util.MimeTypeUtils.ALL_VALUE;
import static org.springframework.util.MimeTypeUtils.APPLICATION_JSON;
import static org.springframework.util.MimeTypeUtils.TEXT_HTML_VALUE;

import io.stackweave.BusyException;
import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Diagnosis;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.UnknownCaptureException;
import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.internal.bridge.Download;
import io.stackweave.internal.bridge.Formats;
import io.stackweave.internal.bridge.ResidentMemory;
import io.stackweave.jmx.CaptureExporter;
import io.stackweave.jmx.JmxBridge;
import io.stackweave.jmx.internal.beans.CaptureRow;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.io.InputStreamResource;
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
  private static final MimeType HTML = MimeType.valueOf(Formats.contentType("html"));

  /** Ids start again at 1 after a restart, and on each replica. This tells those apart. */
  private final String run =
      Long.toUnsignedString(ThreadLocalRandom.current().nextLong(), Character.MAX_RADIX);

  private final String service;
  private final Stackweave stackweave;
  private final CaptureExporter exporter;
  private final JmxBridge bridge;

  public StackweaveEndpoint(
      String service, Stackweave stackweave, CaptureExporter exporter, JmxBridge bridge) {
    this.service = service;
    this.stackweave = stackweave;
    this.exporter = exporter;
    this.bridge = bridge;
  }

  /** {@code GET /}. */
  @ReadOperation
  public Map<String, Object> status() {
    return OperationResponseBody.of(Overview.of(service, run, stackweave, exporter, bridge));
  }

  /** {@code GET /} from a browser. */
  @ReadOperation(produces = TEXT_HTML_VALUE)
  public WebEndpointResponse<Object> page() {
    return new WebEndpointResponse<>(Pages.list(), HTML);
  }

  /**
   * {@code GET /threaddump}, {@code /memory} and {@code /diagnose}, which Boot makes one operation.
   */
  @ReadOperation(produces = ALL_VALUE)
  public WebEndpointResponse<Object> look(
      @Selector String name,
      @Nullable View view,
      @Nullable String format,
      @Nullable String threads,
      @Nullable String values,
      @Nullable String duration) {
    return answer(
        () ->
            switch (name) {
              case "threaddump" -> threadDump(view, format, threads, values);
              case "heap" -> heap(view, format);
              case "memory" -> memory(view, format, duration);
              case "diagnose" -> latestDiagnosis(request(view, format));
              default -> throw new UnknownPathException(name, "threaddump, heap, memory, diagnose");
            });
  }

  private WebEndpointResponse<Object> threadDump(
      @Nullable View view,
      @Nullable String format,
      @Nullable String threads,
      @Nullable String values) {
    String request = request(view, format);
    Formats.checkForDump(request);
    CaptureOptions options =
        CaptureOptions.of(Event.SNAPSHOT)
            .withThreads(orEmpty(threads))
            .withValues(given("values", values).flag("values", false));
    Capture dump = stackweave.await(stackweave.start(options));
    InputStream body = Download.of(dump, request);
    if (view == View.BROWSER && Formats.extension(request).equals("html")) {
      body =
          new SequenceInputStream(
              body, new ByteArrayInputStream(Pages.keptAt(dump.id(), run, request)));
    }
    return streamed(body, request);
  }

  private WebEndpointResponse<Object> heap(@Nullable View view, @Nullable String format) {
    String request = request(view, format);
    Capture heap = stackweave.await(stackweave.start(CaptureOptions.of(Event.RETAINED)));
    return streamed(Download.of(heap, request), request);
  }

  private WebEndpointResponse<Object> memory(
      @Nullable View view, @Nullable String format, @Nullable String duration) {
    String request =
        given("format", format).text("format").orElse(view == View.JSON ? "json" : "text");
    Duration watched = given("duration", duration).duration("duration", Duration.ZERO);
    return whole(ResidentMemory.report(stackweave, watched, request), request);
  }

  private WebEndpointResponse<Object> latestDiagnosis(String request) {
    return whole(bridge.latestDiagnosis().render(request), request);
  }

  /** {@code GET /captures/{id}}. */
  @ReadOperation(produces = ALL_VALUE)
  public WebEndpointResponse<Object> capture(
      @Selector String name,
      @Selector String id,
      @Nullable View view,
      @Nullable String format,
      @Nullable String trace,
      @Nullable String wait,
      @Nullable String check,
      @Nullable String run) {
    return answer(
        () -> {
          boolean waits = given("wait", wait).flag("wait", false);
          try {
            long number = number(name, id, run);
            String request = request(view, format);
            Capture capture =
                ofTrace(waits ? stackweave.await(number) : stackweave.capture(number), trace);
            if (given("check", check).flag("check", false)) {
              Download.check(capture, request);
              return new WebEndpointResponse<>(
                  OperationResponseBody.of(Map.of("id", capture.id())),
                  WebEndpointResponse.STATUS_OK,
                  APPLICATION_JSON);
            }
            return streamed(Download.of(capture, request), request);
          } catch (UnknownCaptureException gone) {
            if (view != View.BROWSER) {
              throw gone;
            }
            return new WebEndpointResponse<>(
                Pages.missingCapture(String.valueOf(gone.getMessage())),
                WebEndpointResponse.STATUS_NOT_FOUND,
                HTML);
          }
        });
  }

  /** {@code POST /}. */
  @WriteOperation
  public WebEndpointResponse<Object> start(
      @Nullable String event,
      @Nullable String duration,
      @Nullable String interval,
      @Nullable String threads,
      @Nullable String reason,
      @Nullable String gc,
      @Nullable String kernel) {
    return answer(
        () -> {
          CaptureOptions plain = CaptureOptions.of(event(event));
          CaptureOptions options =
              plain
                  .withDuration(given("duration", duration).duration("duration", plain.duration()))
                  .withInterval(orEmpty(interval))
                  .withGc(given("gc", gc).flag("gc", false))
                  .withKernel(given("kernel", kernel).flag("kernel", false))
                  .withThreads(orEmpty(threads))
                  .withReason(orEmpty(reason));
          return ok(Map.of("id", stackweave.start(options)));
        });
  }

  /** {@code POST /recent} and {@code POST /diagnose}, which Boot makes one operation. */
  @WriteOperation
  public WebEndpointResponse<Object> take(
      @Selector String name,
      @Nullable String event,
      @Nullable String duration,
      @Nullable String until) {
    return answer(
        () ->
            switch (name) {
              case "recent" -> recent(event, duration, until);
              case "diagnose" -> diagnose(duration);
              default -> throw new UnknownPathException(name, "recent, diagnose");
            });
  }

  /** It takes profiles, so it needs the right to write. To read the latest does not. */
  private WebEndpointResponse<Object> diagnose(@Nullable String duration) {
    Duration look = given("duration", duration).duration("duration", Diagnosis.DURATION);
    return whole(bridge.diagnose(look).render("json"), "json");
  }

  /** The history from {@code duration} ago to {@code until} ago. */
  private WebEndpointResponse<Object> recent(
      @Nullable String event, @Nullable String duration, @Nullable String until) {
    Duration window = given("duration", duration).duration("duration", Duration.ofSeconds(30));
    Duration leftOut = given("until", until).duration("until", Duration.ZERO);
    if (!leftOut.isZero() && leftOut.compareTo(window) >= 0) {
      throw new IllegalArgumentException(
          "The range must end after it begins, as in from 2m ago until 30s ago");
    }
    Capture history =
        Diagnostics.of(stackweave).recent(event(event), window, leftOut, CaptureRow.FROM_HISTORY);
    // The capture is the range itself, so it needs no slice.
    return ok(Map.of("id", history.id(), "slice", ""));
  }

  /** {@code POST /captures/{id}/export}. A refusal is told by {@code state}, with status 200. */
  @WriteOperation
  public WebEndpointResponse<Object> export(
      @Selector String name, @Selector String id, @Selector String action, @Nullable String run) {
    return answer(
        () -> {
          expect(action, "export");
          return ok(Overview.of(exporter.submit(stackweave.capture(number(name, id, run)))));
        });
  }

  /** {@code DELETE /captures/{id}} ends it early, and keeps what it has. */
  @DeleteOperation
  public WebEndpointResponse<Object> stop(
      @Selector String name, @Selector String id, @Nullable String run) {
    return answer(() -> ok(Map.of("id", stackweave.stop(number(name, id, run)).id())));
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

  /** Checks it, so that a bad request takes no snapshot and waits for nothing. */
  private static String request(@Nullable View view, @Nullable String format) {
    String request =
        given("format", format)
            .text("format")
            .orElse(Objects.requireNonNullElse(view, View.TEXT).format());
    Formats.check(request);
    return request;
  }

  private static WebEndpointResponse<Object> whole(String text, String request) {
    return streamed(new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)), request);
  }

  private static WebEndpointResponse<Object> streamed(InputStream body, String request) {
    return new WebEndpointResponse<>(
        new InputStreamResource(body), MimeType.valueOf(Formats.contentType(request)));
  }

  private static Capture ofTrace(Capture capture, @Nullable String trace) {
    return trace == null ? capture : capture.forTrace(trace);
  }

  private static Event event(@Nullable String name) {
    return given("event", name).text("event").map(CaptureOptions::event).orElse(Event.CPU);
  }

  private long number(String collection, String id, @Nullable String ofRun) {
    expect(collection, "captures");
    if (ofRun != null && !ofRun.equals(run)) {
      throw new UnknownCaptureException(
          "That capture was lost when the application was restarted. Take another.");
    }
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

  private static WebEndpointResponse<Object> ok(Map<String, Object> body) {
    return new WebEndpointResponse<>(OperationResponseBody.of(body));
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
