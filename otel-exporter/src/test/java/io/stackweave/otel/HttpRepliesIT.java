package io.stackweave.otel;

import static io.stackweave.otel.Fixtures.await;
import static io.stackweave.otel.Fixtures.awaitEmptyQueue;
import static io.stackweave.otel.Fixtures.awaitError;
import static io.stackweave.otel.Fixtures.known;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.rpc.Status;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.opentelemetry.proto.collector.profiles.v1development.ExportProfilesPartialSuccess;
import io.opentelemetry.proto.collector.profiles.v1development.ExportProfilesServiceResponse;
import io.stackweave.Event;
import io.stackweave.ExportStatus;
import io.stackweave.ExportStatus.Cause;
import io.stackweave.ExportStatus.State;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Answers that a healthy collector never gives, from a server that follows a script. */
class HttpRepliesIT {
  private static final Reply OK = Reply.of(200);
  private static final Reply SILENCE = Reply.of(0);

  private final Queue<Reply> script = new ConcurrentLinkedQueue<>();
  private final List<Request> requests = new CopyOnWriteArrayList<>();
  private HttpServer server;

  @SuppressWarnings("ArrayRecordComponent")
  private record Reply(int code, Map<String, String> headers, byte[] body) {
    static Reply of(int code) {
      return new Reply(code, Map.of(), new byte[0]);
    }
  }

  private record Request(Instant time, String target, Headers headers, Received content) {}

  @BeforeEach
  void startServer() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  @AfterEach
  void stopServer() {
    server.stop(0);
  }

  @Test
  void theRequestHasThePathTheTypeAndTheHeaders() {
    ProfileExporter exporter =
        sendOne("headers", " Authorization = Basic%20a+b/c== , X-Scope-OrgID=shop,\n");

    assertThat(exporter.sent()).isOne();
    assertThat(requests.get(0).target()).isEqualTo("/otlp/v1development/profiles");
    assertThat(requests.get(0).headers().getFirst("Content-Type"))
        .isEqualTo("application/x-protobuf");
    assertThat(requests.get(0).headers().getFirst("Authorization")).isEqualTo("Basic a+b/c==");
    assertThat(requests.get(0).headers().getFirst("X-Scope-OrgID")).isEqualTo("shop");
  }

  @ParameterizedTest
  @ValueSource(ints = {429, 502, 503, 504})
  void aRetryableStatusIsRetriedWithTheSameRequest(int code) {
    script.add(Reply.of(code));
    ProfileExporter exporter = sendOne();

    assertThat(exporter.status()).endsWith("1 sent, 0 queued, 0 dropped");
    assertThat(requests).hasSize(2);
    assertThat(requests.get(1).content()).isEqualTo(requests.get(0).content());
  }

  @ParameterizedTest
  @CsvSource({
    "307, Redirects",
    "400, v0.148.0",
    "401, credentials",
    "408, log",
    "413, limit",
    "500, log"
  })
  void anyOtherStatusIsDroppedAndTheNextProfileIsSent(int code, String cure) {
    script.add(new Reply(code, Map.of("Location", "/elsewhere"), new byte[0]));
    try (ProfileExporter exporter = exporter()) {
      exporter.export(known(1, Event.CPU));
      exporter.export(known(2, Event.CPU));
      awaitEmptyQueue(exporter);

      assertThat(exporter.status()).startsWith("on").endsWith("1 sent, 0 queued, 1 dropped");
      assertThat(exporter.lastError()).contains("HTTP " + code, cure);
      assertThat(captureIds()).containsExactly(1L, 2L);
    }
  }

  @Test
  void retryAfterMayBeInSeconds() {
    script.add(new Reply(503, Map.of("Retry-After", "2"), new byte[0]));
    sendOne();

    assertThat(requests.get(1).time()).isAfter(requests.get(0).time().plusSeconds(2));
  }

  @Test
  void retryAfterMayBeADate() {
    Instant ready = Instant.now().plusSeconds(3).truncatedTo(ChronoUnit.SECONDS);
    String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(ready.atZone(ZoneOffset.UTC));
    script.add(new Reply(429, Map.of("Retry-After", date), new byte[0]));
    sendOne();

    assertThat(requests.get(1).time()).isAfter(ready);
  }

  @Test
  void closingDoesNotBreakIntoALongRetryAfter() {
    script.add(new Reply(503, Map.of("Retry-After", "99999999999999"), new byte[0]));
    ProfileExporter exporter = exporter("shutdown-timeout", "10m");
    exporter.export(known(1, Event.CPU));
    awaitError(exporter);
    exporter.close();

    assertThat(requests).hasSize(1);
    assertThat(exporter.dropped()).isOne();
  }

  @ParameterizedTest
  @CsvSource({"1, 0, rejected (over quota)", "0, 1, warning (over quota)"})
  void partialSuccessIsReportedAndNotRetried(long rejected, long sent, String error) {
    var partial =
        ExportProfilesPartialSuccess.newBuilder()
            .setRejectedProfiles(rejected)
            .setErrorMessage("over quota");
    script.add(
        new Reply(
            200,
            Map.of(),
            ExportProfilesServiceResponse.newBuilder()
                .setPartialSuccess(partial)
                .build()
                .toByteArray()));
    ProfileExporter exporter = sendOne();

    assertThat(requests).hasSize(1);
    assertThat(exporter.sent()).isEqualTo(sent);
    assertThat(exporter.dropped()).isEqualTo(rejected);
    assertThat(exporter.lastError()).contains(error);
  }

  @Test
  void aLoginPageIsNoSuccess() {
    script.add(new Reply(200, Map.of(), "<html>Sign in</html>".getBytes(UTF_8)));

    assertThat(sendOne().status()).contains("1 dropped", "web page");
  }

  @Test
  void aHeaderThatTheServerQuotesIsHidden() {
    String words = "token s3cret.$1 in\n\"Bearer s3cret.$1\" has expired";
    script.add(
        new Reply(
            401,
            Map.of(),
            Status.newBuilder().setCode(16).setMessage(words).build().toByteArray()));

    assertThat(sendOne("headers", "Authorization=Bearer s3cret.$1").status())
        .contains("HTTP 401 (token *** in\\n\"***\" has expired)")
        .doesNotContain("s3cret");
  }

  @Test
  void randomBodiesNeitherHangNorRepeatARequest() {
    Random random = new Random(7);
    try (ProfileExporter exporter = exporter()) {
      for (int id = 1; id <= 40; id++) {
        byte[] body = new byte[random.nextInt(24)];
        random.nextBytes(body);
        script.add(new Reply(id % 2 == 0 ? 200 : 400, Map.of(), body));
        exporter.export(known(id, Event.CPU));
      }
      awaitEmptyQueue(exporter);

      assertThat(requests).hasSize(40);
      assertThat(exporter.sent()).isEqualTo(20);
    }
  }

  @Test
  void silenceEndsAtTheTimeoutAndIsRetried() {
    script.add(SILENCE);
    ProfileExporter exporter = sendOne("timeout", "3000");

    assertThat(exporter.sent()).isOne();
    assertThat(exporter.lastError()).contains("OTEL_EXPORTER_OTLP_TIMEOUT");
  }

  @Test
  void closingKeepsItsDeadlineWhenTheServerIsSilent() {
    script.add(SILENCE);
    ProfileExporter exporter = exporter("timeout", "10m", "shutdown-timeout", "200ms");
    exporter.export(known(1, Event.CPU));
    exporter.export(known(2, Event.CPU));
    await("the request", () -> !requests.isEmpty());
    Instant start = Instant.now();
    exporter.close();

    assertThat(Duration.between(start, Instant.now())).isLessThan(Duration.ofSeconds(10));
    assertThat(exporter.export(known(3, Event.CPU))).contains("closed");
    assertThat(exporter.status()).startsWith("closed").contains("0 sent, 0 queued, 3 dropped");
    assertThat(exporter.lastError()).contains("export.shutdown-timeout");
  }

  @Test
  void aFullQueueKeepsTheNewestAndGivesUpOnAFailingOne() {
    script.add(new Reply(503, Map.of("Retry-After", "2"), new byte[0]));
    try (ProfileExporter exporter = exporter("queue-size", "100KB")) {
      exporter.export(known(1, Event.CPU));
      awaitError(exporter);
      for (int id = 2; id <= 10; id++) {
        assertThat(exporter.export(known(id, Event.CPU))).contains("is queued", "HTTP 503");
      }
      assertThat(exporter.queuedBytes()).isBetween(60L << 10, 100L << 10);
      awaitEmptyQueue(exporter);

      assertThat(captureIds()).containsExactly(1L, 9L, 10L);
      assertThat(exporter.status()).endsWith("2 sent, 0 queued, 8 dropped");
      assertThat(standing(exporter, 2)).isEqualTo("refused queue-full");
    }
  }

  @Test
  void aProgramCanFollowEachCapture() {
    script.add(new Reply(503, Map.of("Retry-After", "2"), new byte[0]));
    script.add(Reply.of(401));
    try (ProfileExporter exporter = exporter()) {
      assertThat(exporter.statusOf(1)).isEmpty();
      assertThat(exporter.submit(known(1, Event.CPU)).state()).isEqualTo(State.QUEUED);
      awaitError(exporter);
      assertThat(standing(exporter, 1)).isEqualTo("queued unavailable");
      awaitEmptyQueue(exporter);
      exporter.submit(known(2, Event.CPU));
      awaitEmptyQueue(exporter);

      assertThat(standing(exporter, 1)).isEqualTo("refused rejected");
      assertThat(exporter.statusOf(1).orElseThrow().message()).contains("HTTP 401");
      assertThat(standing(exporter, 2)).isEqualTo("sent none");
      exporter.close();
      assertThat(exporter.submit(known(3, Event.CPU)).cause()).isEqualTo(Cause.CLOSED);
    }
  }

  @ParameterizedTest
  @CsvSource({"endpoint, '', no-endpoint", "enabled, off, disabled", "timeout, soon, bad-setting"})
  void anExporterThatIsOffGivesItsCause(String option, String value, String cause) {
    ExportStatus status = exporter(option, value).submit(known(1, Event.CPU));

    assertThat(status.state() + " " + status.cause()).isEqualTo("refused " + cause);
    assertThat(status.message()).contains("export." + option);
  }

  @Test
  void aCaptureIsSentOnceUnlessItWasRefused() {
    script.add(Reply.of(500));
    try (ProfileExporter exporter = exporter()) {
      for (int attempt = 0; attempt < 2; attempt++) {
        assertThat(exporter.submit(known(1, Event.CPU)).state()).isEqualTo(State.QUEUED);
        awaitEmptyQueue(exporter);
      }

      assertThat(exporter.submit(known(1, Event.CPU)).state()).isEqualTo(State.SENT);
      assertThat(captureIds()).containsExactly(1L, 1L);
      assertThat(requests.get(1).content().type()).isEqualTo("samples");
    }
  }

  @Test
  void theThreadOutlivesAnyErrorAndAnInterrupt() {
    Object poison =
        new Object() {
          @Override
          public String toString() {
            Thread.currentThread().interrupt();
            throw new InternalError("injected");
          }
        };
    try (ProfileExporter exporter = exporter()) {
      exporter.useResource(Map.of("poison", poison));
      exporter.export(known(1, Event.CPU));
      awaitEmptyQueue(exporter);
      assertThat(standing(exporter, 1)).isEqualTo("refused fault");
      assertThat(exporter.status()).startsWith("failing").contains("injected");

      exporter.useResource(Map.of());
      exporter.export(known(2, Event.CPU));
      awaitEmptyQueue(exporter);
      assertThat(exporter.status()).startsWith("on").endsWith("1 sent, 0 queued, 1 dropped");
    }
  }

  private static String standing(ProfileExporter exporter, long id) {
    ExportStatus status = exporter.statusOf(id).orElseThrow();
    return status.state() + " " + status.cause();
  }

  private List<Long> captureIds() {
    return requests.stream()
        .map(it -> it.content().profile().getTimeUnixNano() - Fixtures.START)
        .map(nanos -> nanos / Fixtures.SECOND)
        .toList();
  }

  private ProfileExporter exporter(String... settings) {
    return Fixtures.exporter(
        "http://127.0.0.1:" + server.getAddress().getPort() + "/otlp/", settings);
  }

  private ProfileExporter sendOne(String... settings) {
    try (ProfileExporter exporter = exporter(settings)) {
      exporter.export(known(1, Event.CPU));
      awaitEmptyQueue(exporter);
      return exporter;
    }
  }

  private void answer(HttpExchange exchange) throws IOException {
    byte[] body = new GZIPInputStream(exchange.getRequestBody()).readAllBytes();
    requests.add(
        new Request(
            Instant.now(),
            exchange.getRequestURI().toString(),
            exchange.getRequestHeaders(),
            Received.of(body)));
    Reply reply = Objects.requireNonNullElse(script.poll(), OK);
    if (reply.code() != SILENCE.code()) {
      reply.headers().forEach(exchange.getResponseHeaders()::add);
      exchange.sendResponseHeaders(
          reply.code(), reply.body().length == 0 ? -1 : reply.body().length);
      exchange.getResponseBody().write(reply.body());
      exchange.close();
    }
  }
}
