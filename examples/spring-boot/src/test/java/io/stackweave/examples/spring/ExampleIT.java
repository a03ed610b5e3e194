package io.stackweave.examples.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Child;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs the packaged example, and uses it over loopback only. */
@Tag("slow")
class ExampleIT {
  private static final String ENDPOINT = "/actuator/stackweave";
  private static final Path AGENT =
      Oracles.projectRoot().resolve("agent/target/stackweave-agent.jar");

  private final HttpClient client = HttpClient.newHttpClient();
  @TempDir Path output;
  private String base;

  @Test
  void findsTheNativeHotSpotAndCatchesASlowRequest() throws Exception {
    try (Child example = start(Jdk.JDK21)) {
      aSlowRequestFiresATriggerThatHoldsItsTrace(example);
      aProfileUnderLoadShowsZstd();
      assertThat(
              json("/actuator/metrics/stackweave.samples.taken")
                  .at("/measurements/0/value")
                  .asDouble())
          .isPositive();
    }
  }

  @Test
  void theAgentBesideTheStarterIsHarmless() throws Exception {
    try (Child example = start(Jdk.JDK17, "-javaagent:" + AGENT + "=start-delay=0s")) {
      assertThat(json(ENDPOINT).get("status").asString()).contains("another copy of Stackweave");
      assertThat(get(ENDPOINT + "/threaddump")).contains("\tnative ", "http-nio");
      aSlowRequestFiresATriggerThatHoldsItsTrace(example);
      aProfileUnderLoadShowsZstd();
      example.process().destroy();
      assertThat(example.awaitExit()).as("the exit code after SIGTERM").isEqualTo(143);
      assertThat(example.out()).doesNotContain("ERROR", "Exception");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"JDK21", "JDK25"})
  void aRequestOnAVirtualThreadIsShownFromItsControllerToWhereItWaits(Jdk jdk) throws Exception {
    try (Child example = start(jdk, "-Dspring.threads.virtual.enabled=true")) {
      String capture = startCapture("wall", "tomcat-handler-*");
      // The first request loads classes, and gives the capture time to start.
      get("/api/stock");
      String traceId = json("/api/stock").get("traceId").asString();
      send(request(capture).DELETE());
      String stacks = get(capture + "?format=collapsed&trace=" + traceId);
      String waits =
          ".*;[\\w.]+DispatcherServlet.doDispatch;.*ReportController.stock;.*askWarehouse;.*VirtualThread.parkNanos"
              + " \\d+";
      assertThat(count(stacks, line -> line.matches(waits)))
          .as(example.out() + stacks)
          .isGreaterThan(count(stacks, line -> true) / 2);
    }
  }

  private String startCapture(String event, String threads) throws Exception {
    String body = "{\"event\": \"%s\", \"duration\": \"5m\", \"threads\": \"%s\"}";
    HttpRequest.Builder post =
        request(ENDPOINT)
            .header("Content-Type", "application/json")
            .POST(BodyPublishers.ofString(body.formatted(event, threads)));
    return ENDPOINT + "/captures/" + JsonMapper.shared().readTree(send(post)).get("id").asLong();
  }

  private void aSlowRequestFiresATriggerThatHoldsItsTrace(Child example) throws Exception {
    String traceId = json("/api/slow").get("traceId").asString();
    var saved =
        example.awaitOutput(
            "Capture (\\d+) \\(\\w+; before trigger 1: .*uri=/api/slow.*saved as (\\S+html)");
    assertThat(Path.of(saved.group(2))).hasParent(output.resolve("triggered")).isNotEmptyFile();

    String capture = ENDPOINT + "/captures/" + saved.group(1);
    assertThat(get(capture + "?format=json")).contains(traceId);
    String stacks = get(capture + "?format=collapsed&trace=" + traceId);
    assertThat(count(stacks, line -> line.matches(".*ReportController.slow;.*;ZSTD_.*")))
        .isGreaterThan(count(stacks, line -> true) / 2);
  }

  private void aProfileUnderLoadShowsZstd() throws Exception {
    get("/api/compress");
    String capture = startCapture("cpu", "http-*");
    for (int i = 0; i < 60; i++) {
      get("/api/compress");
    }
    send(request(capture).DELETE());

    String stacks = get(capture + "?format=collapsed");
    assertThat(
            count(
                stacks,
                line ->
                    line.matches(".*ReportController.compress;.*;Java_com_github_luben.*;ZSTD_.*")))
        .isGreaterThan(count(stacks, line -> true) / 2);
    assertThat(send(request(capture).header("Accept", "text/html"))).contains("<script");
  }

  private Child start(Jdk jdk, Object... flags) {
    Child example =
        jdk.java(flags)
            .with("-XX:TieredStopAtLevel=1", "-jar", "target/stackweave-example-spring-boot.jar")
            .with("--server.port=0", "--stackweave.output-dir=" + output)
            .start();
    try {
      base = "http://127.0.0.1:" + example.awaitOutput("Tomcat started on port (\\d+) ").group(1);
      return example;
    } catch (AssertionError e) {
      example.close();
      throw e;
    }
  }

  private static long count(String collapsed, Predicate<String> stacks) {
    return collapsed
        .lines()
        .filter(stacks)
        .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }

  private JsonNode json(String path) throws Exception {
    return JsonMapper.shared().readTree(get(path));
  }

  private String get(String path) throws Exception {
    return send(request(path));
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(base + path)).timeout(Duration.ofMinutes(1));
  }

  private String send(HttpRequest.Builder request) throws Exception {
    HttpResponse<String> response = client.send(request.build(), BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }
}
