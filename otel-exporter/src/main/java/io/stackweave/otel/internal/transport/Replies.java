package io.stackweave.otel.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.opentelemetry.exporter.internal.RetryUtil;
import io.opentelemetry.sdk.common.export.GrpcStatusCode;
import io.stackweave.internal.bridge.Formats;
import io.stackweave.otel.internal.config.Destination;
import io.stackweave.otel.internal.config.Protocol;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.URLDecoder;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import okhttp3.Headers;
import okhttp3.Response;
import okio.ByteString;
import org.jspecify.annotations.Nullable;

/** Reads replies by OTLP's rules: what may be retried and when, and what the operator can do. */
final class Replies {
  private static final int MAX_QUOTE = 300;
  private static final Duration MAX_WAIT = Duration.ofHours(1);
  private static final String ENABLE_PROFILES =
      "Start the collector with --feature-gates=service.profilesSupport, and give it a profiles"
          + " pipeline";
  private static final String CHECK_PORT =
      "Check that the scheme and the protocol fit the port: a collector has grpc on 4317 and"
          + " http/protobuf on 4318";
  private static final String CHECK_VERSION =
      "Check the receiver's log, and that it is a collector v0.148.0 or later";
  private static final String RAISE_LIMIT =
      "Raise the receiver's limit on a request's size to 4 MiB";
  private static final String BUSY = "The receiver is busy or restarting; the profile stays queued";

  private final Destination destination;

  Replies(Destination destination) {
    this.destination = destination;
  }

  Outcome read(Response response) throws IOException {
    byte[] body = Framing.body(response);
    return destination.protocol() == Protocol.GRPC ? grpc(response, body) : http(response, body);
  }

  private Outcome http(Response response, byte[] body) {
    int code = response.code();
    if (response.isSuccessful()) {
      return success(body);
    }
    Fields status = new Fields(body);
    String words = status.text(2).isEmpty() ? new String(body, UTF_8) : status.text(2);
    String problem = "HTTP " + code + quote(words) + ". " + httpCure(code);
    if (!RetryUtil.retryableHttpResponseCodes().contains(code)) {
      return Outcome.refused(problem);
    }
    OptionalLong nanos = RetryUtil.retryAfterNanos(response.header("Retry-After"));
    return Outcome.retry(
        problem, nanos.isEmpty() ? null : bounded(Duration.ofNanos(nanos.getAsLong())));
  }

  private Outcome grpc(Response response, byte[] body) throws IOException {
    Headers metadata =
        response.header("grpc-status") != null ? response.headers() : trailers(response);
    String number = metadata.get("grpc-status");
    if (number == null || !number.matches("\\d{1,2}")) {
      // A proxy answered in the receiver's place, or the stream broke.
      return response.isSuccessful()
          ? Outcome.retry("The reply has no gRPC status. " + CHECK_PORT, null)
          : http(response, new byte[0]);
    }
    GrpcStatusCode code = GrpcStatusCode.fromValue(Integer.parseInt(number));
    String problem = "gRPC " + code + quote(description(metadata)) + ". ";
    Duration delay = retryDelay(metadata);
    return switch (code) {
      case OK -> success(Framing.grpcMessage(body));
      case CANCELLED, DEADLINE_EXCEEDED, ABORTED, OUT_OF_RANGE, UNAVAILABLE, DATA_LOSS ->
          Outcome.retry(problem + BUSY, delay);
      case RESOURCE_EXHAUSTED ->
          delay == null
              ? Outcome.refused(problem + RAISE_LIMIT)
              : Outcome.retry(problem + BUSY, delay);
      case UNIMPLEMENTED -> Outcome.refused(problem + ENABLE_PROFILES);
      case UNAUTHENTICATED, PERMISSION_DENIED -> Outcome.refused(problem + checkCredentials());
      default -> Outcome.refused(problem + CHECK_VERSION);
    };
  }

  Outcome noReply(Throwable failure) {
    String cure;
    if (failure instanceof UnknownHostException || failure instanceof ConnectException) {
      cure = "Check that a collector runs at " + destination;
    } else if (failure instanceof InterruptedIOException || failure instanceof TimeoutException) {
      cure =
          "Check the collector and the network, or raise "
              + destination.sources().advice("timeout");
    } else if (destination.tls()) {
      cure =
          "Check that the port speaks TLS, that "
              + destination.sources().advice("certificate")
              + " names the collector's CA, and whether it wants a client certificate";
    } else {
      cure = CHECK_PORT;
    }
    return Outcome.retry(
        failure.getClass().getSimpleName() + quote(failure.getMessage()) + ". " + cure, null);
  }

  private Outcome success(byte[] body) {
    Fields response = new Fields(body);
    String text = new String(body, UTF_8).strip();
    if (!response.wellFormed() && text.startsWith("<")) {
      return Outcome.refused("The reply is a web page" + quote(text) + ". Check the endpoint");
    }
    Fields partialSuccess = response.message(1);
    String words = quote(partialSuccess.text(2));
    if (partialSuccess.number(1) > 0) {
      // A request holds one profile, so none of it was kept.
      return Outcome.refused(
          "Partial success: the profile was rejected" + words + ". " + CHECK_VERSION);
    }
    return Outcome.accepted(words.isEmpty() ? "" : "Accepted with a warning" + words);
  }

  private String checkCredentials() {
    return "Check the credentials in " + destination.sources().advice("headers");
  }

  private String httpCure(int code) {
    return switch (code) {
      case 301, 302, 303, 307, 308 ->
          "Redirects are not followed; set the endpoint to the final address";
      case 400 -> CHECK_VERSION + ". If the port speaks TLS, the endpoint must begin with https";
      case 401, 403 -> checkCredentials();
      case 404 -> ENABLE_PROFILES;
      case 405, 415 -> CHECK_PORT;
      case 413 -> RAISE_LIMIT;
      case 429, 502, 503, 504 -> BUSY;
      default -> CHECK_VERSION;
    };
  }

  private static Headers trailers(Response response) {
    try {
      return Objects.requireNonNullElse(response.peekTrailers(), Headers.of());
    } catch (IOException brokenStream) {
      return Headers.of();
    }
  }

  private static String description(Headers metadata) {
    String encoded = Objects.requireNonNullElse(metadata.get("grpc-message"), "");
    try {
      return URLDecoder.decode(encoded.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException badEscape) {
      return encoded;
    }
  }

  /** Finds google.rpc.RetryInfo among the details of the google.rpc.Status in the metadata. */
  private static @Nullable Duration retryDelay(Headers metadata) {
    ByteString status =
        ByteString.decodeBase64(
            Objects.requireNonNullElse(metadata.get("grpc-status-details-bin"), ""));
    if (status != null) {
      for (Fields detail : new Fields(status.toByteArray()).messages(3)) {
        if (detail.text(1).endsWith("/google.rpc.RetryInfo")) {
          Fields delay = detail.message(2).message(1);
          return bounded(
              Duration.ofNanos(TimeUnit.SECONDS.toNanos(delay.number(1)))
                  .plusNanos(delay.number(2)));
        }
      }
    }
    return null;
  }

  private static Duration bounded(Duration wait) {
    return wait.isNegative() ? Duration.ZERO : wait.compareTo(MAX_WAIT) > 0 ? MAX_WAIT : wait;
  }

  /** Someone else's words: with no secret, on one line, and short. */
  private String quote(@Nullable String words) {
    String safe = words == null ? "" : destination.headers().redact(words).strip();
    String brief = safe.length() > MAX_QUOTE ? safe.substring(0, MAX_QUOTE) + "..." : safe;
    return brief.isEmpty() ? "" : " (" + Formats.oneLine(brief) + ")";
  }
}
