package io.stackweave.testing.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.opentelemetry.proto.collector.profiles.v1development.ExportProfilesServiceRequest;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.profiles.v1development.Profile;
import io.stackweave.testing.Collector;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.zip.GZIPInputStream;

/** Receives OTLP profiles over HTTP on loopback, and keeps what Pyroscope would. Thread-safe. */
public final class ProfileStore implements AutoCloseable {
  public static final String CPU = "process_cpu:cpu:nanoseconds:cpu:nanoseconds";

  // The defaults in pkg/validation/limits.go.
  private static final int BYTES_PER_SECOND = 4 << 20;
  private static final int BURST_BYTES = 2 << 20;
  private static final int MAX_PROFILE_BYTES = 4 << 20;
  private static final int MAX_SAMPLES = 16_000;
  private static final int MAX_LABELS = 30;
  private static final int MAX_LABEL_BYTES = 2_048;
  private static final int MAX_SERIES = 5_000;
  private static final Duration MAX_AGE = Duration.ofHours(1);
  private static final Duration MAX_AHEAD = Duration.ofMinutes(10);

  /** A profile type with one set of labels. */
  public record Series(String type, Map<String, String> labels) {}

  private record Moment(Series series, long millisecond) {}

  private final HttpServer server;
  private final Map<Series, Long> totals = new HashMap<>();
  private final Set<Moment> moments = new HashSet<>();
  private final List<String> losses = new ArrayList<>();
  private double allowance = BURST_BYTES;
  private long allowanceAt = System.nanoTime();
  private int throttled;

  public ProfileStore() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/v1development/profiles", this::answer);
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Starts a real collector that forwards to this store, with the example's configuration. */
  public Collector collector(Path directory) {
    return new Collector(directory, "exporters.otlp_http/pyroscope.endpoint=" + url())
        .start(Oracles.projectRoot().resolve("examples/collector/pyroscope.yaml"));
  }

  /** What a query for one profile type gives. */
  public synchronized long total(String type) {
    return totals.entrySet().stream()
        .filter(series -> series.getKey().type().equals(type))
        .mapToLong(Map.Entry::getValue)
        .sum();
  }

  public synchronized Set<Series> series() {
    return Set.copyOf(totals.keySet());
  }

  /** What was refused for good, or dropped in silence. */
  public synchronized List<String> losses() {
    return List.copyOf(losses);
  }

  /** How many requests came too fast, and got a 429. */
  public synchronized int throttled() {
    return throttled;
  }

  /** Waits until the condition holds, or something is lost. */
  public synchronized void await(Predicate<ProfileStore> condition) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    while (losses.isEmpty() && !condition.test(this)) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("The store still has only " + totals.size() + " series");
      }
      wait(1_000);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    InputStream body = exchange.getRequestBody();
    if ("gzip".equals(exchange.getRequestHeaders().getFirst("Content-Encoding"))) {
      body = new GZIPInputStream(body);
    }
    int code = ingest(ExportProfilesServiceRequest.parseFrom(body));
    exchange.getResponseHeaders().add("Content-Type", "application/x-protobuf");
    exchange.sendResponseHeaders(code, -1);
    exchange.close();
  }

  /** pkg/ingester/otlp/ingest_handler.go, handleHTTPRequest: 400 if invalid, 429 if too fast. */
  private synchronized int ingest(ExportProfilesServiceRequest request) {
    notifyAll();
    try {
      for (var resource : request.getResourceProfilesList()) {
        for (var scope : resource.getScopeProfilesList()) {
          List<KeyValue> attributes = new ArrayList<>(resource.getResource().getAttributesList());
          attributes.addAll(scope.getScope().getAttributesList());
          for (Profile profile : scope.getProfilesList()) {
            var converted = new ConvertedProfile(profile, attributes, request.getDictionary());
            if (!allow(converted.bytes())) {
              throttled++;
              return 429;
            }
            validate(profile, converted);
            keep(profile, converted);
          }
        }
      }
      return 200;
    } catch (IllegalArgumentException | IndexOutOfBoundsException invalid) {
      losses.add(invalid.toString());
      return 400;
    }
  }

  /** pkg/distributor/distributor.go, rateLimit: a token bucket on the converted size. */
  private boolean allow(long bytes) {
    require(bytes <= BURST_BYTES, bytes + " bytes can never pass the burst limit");
    long now = System.nanoTime();
    allowance = Math.min(BURST_BYTES, allowance + (now - allowanceAt) * 1e-9 * BYTES_PER_SECOND);
    allowanceAt = now;
    if (bytes > allowance) {
      return false;
    }
    allowance -= bytes;
    return true;
  }

  /** pkg/validation/validate.go, ValidateProfile and ValidateLabels. */
  private static void validate(Profile profile, ConvertedProfile converted) {
    Instant start = Instant.EPOCH.plusNanos(profile.getTimeUnixNano());
    require(start.isAfter(Instant.now().minus(MAX_AGE)), "too old");
    require(start.isBefore(Instant.now().plus(MAX_AHEAD)), "too far in the future");
    require(converted.bytes() <= MAX_PROFILE_BYTES, "too large");
    require(profile.getSamplesCount() <= MAX_SAMPLES, "too many samples");
    for (Map<String, String> labels : converted.totals().keySet()) {
      require(labels.size() <= MAX_LABELS, "too many labels: " + labels.size());
      labels.forEach(
          (name, value) -> {
            require(!name.isEmpty(), "a label has no name");
            require(value.getBytes(UTF_8).length <= MAX_LABEL_BYTES, "too long: " + name);
          });
    }
  }

  private void keep(Profile profile, ConvertedProfile converted) {
    long millisecond = TimeUnit.NANOSECONDS.toMillis(profile.getTimeUnixNano());
    converted
        .totals()
        .forEach(
            (labels, total) -> {
              Series series = new Series(converted.type(), labels);
              // pkg/ingester/limiter.go: the limit on active series.
              require(totals.size() < MAX_SERIES || totals.containsKey(series), "too many series");
              // pkg/querier/select_merge.go, skipDuplicates: of the profiles of a series in one
              // millisecond, a query counts the first. pkg/block/section_profiles.go drops those of
              // one nanosecond for good. The sender is told of neither.
              if (moments.add(new Moment(series, millisecond))) {
                totals.merge(series, total, Long::sum);
              } else {
                losses.add("taken for a repeat: " + series);
              }
            });
  }

  private static void require(boolean rule, String otherwise) {
    if (!rule) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
