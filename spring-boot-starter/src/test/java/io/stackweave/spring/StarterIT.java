package io.stackweave.spring;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Promises;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each JVM goes through several contexts, which also shows that closing and restarting work. */
class StarterIT {
  private static final String EXPOSED =
      "management.endpoints.web.exposure.include=stackweave,metrics";
  private static final String BROWSER =
      "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";

  @TempDir Path folder;
  private Host host;

  @ParameterizedTest(name = "Boot {0}, {1}, tracing {2}, {3}")
  @CsvSource({
    "3, web, true, JDK17",
    "3, webflux, false, JDK21",
    "4, web, false, JDK25",
    "4, webflux, false, JDK17"
  })
  void followsBootsConventions(int boot, String webStack, boolean tracing, Jdk jdk)
      throws Exception {
    BlockingQueue<String> received = new LinkedBlockingQueue<>();
    HttpServer receiver =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiver.createContext(
        "/",
        exchange -> {
          received.add(new String(exchange.getRequestBody().readAllBytes(), ISO_8859_1));
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    receiver.start();
    try (Host started = new Host(boot, webStack, tracing, jdk, folder)) {
      host = started;
      if (tracing) {
        aProfilerThatCannotLoadOrIsOffStopsNothing();
      }
      host.restart(
          EXPOSED,
          "spring.application.name=orders-service",
          "management.opentelemetry.resource-attributes.team=checkout-team",
          "stackweave.export.endpoint=http://127.0.0.1:" + receiver.getAddress().getPort(),
          "stackweave.export.compression=none",
          "stackweave.triggers.rules[0]=no.such.meter > 1");
      assertAnswer(
          host.get("stackweave"),
          200,
          "json",
          "\"available\":true",
          "no.such.meter",
          tracing ? "Span links: on" : "Span links: off");
      browsersGetPagesAndOthersText();
      aProfileIsStartedStoppedAndFetched();
      mistakesGetTheirStatusAndReason();
      assertAnswer(host.get("metrics/stackweave.samples.taken"), 200, "json", "COUNT");
      assertAnswer(host.post("stackweave/captures/0/export", ""), 200, "json", "is queued");
      assertThat(received.poll(1, TimeUnit.MINUTES))
          .contains("orders-service")
          .matches(
              request -> request.contains("checkout-team") == tracing, "has the SDK's resource");

      releasedRoutesAnswer();
      accessRulesAndSecurityApply();
      assertThat(host.restart("spring.main.lazy-initialization=true")).isEqualTo(4);
      assertThat(host.get("stackweave").statusCode()).isEqualTo(404);
    } finally {
      receiver.stop(0);
    }
  }

  private void browsersGetPagesAndOthersText() throws Exception {
    assertAnswer(host.get("stackweave", "Accept", "*/*"), 200, "json", "\"captures\":[]");
    assertAnswer(host.get("stackweave", "Accept", BROWSER), 200, "text/html", "Profile CPU");
    assertAnswer(host.get("stackweave/threaddump", "Accept", BROWSER), 200, "text/html", "<script");
    assertAnswer(
        host.get("stackweave/threaddump", "Accept", "*/*"), 200, "text/plain", "\tnative ");
    assertAnswer(
        host.get("stackweave/threaddump?threads=main", "Accept", "application/json"),
        200,
        "application/json",
        "HostApplication.main");
  }

  private void aProfileIsStartedStoppedAndFetched() throws Exception {
    String wall = "{\"event\": \"Wall\", \"duration\": \"10m\", \"interval\": \"10ms\"}";
    String capture = "stackweave/captures/" + host.start(wall);
    assertAnswer(host.post("stackweave", wall), 409, "json", "wall");
    assertAnswer(host.get(capture), 409, "json", "running");
    assertAnswer(host.get("stackweave"), 200, "json", "\"state\":\"running\"");
    assertAnswer(host.send("DELETE", capture, ""), 200, "json", "id");

    String brief = "{\"event\": \"wall\", \"duration\": \"300ms\", \"interval\": \"10ms\"}";
    capture = "stackweave/captures/" + host.start(brief);
    assertAnswer(
        host.get(capture + "?wait=true&format=collapsed+threads"),
        200,
        "text/plain",
        "HostApplication.main");
    for (var type :
        Map.of(
                "html", "text/html",
                "json", "application/json",
                "pprof", "application/octet-stream",
                "otlp", "application/x-protobuf",
                "otf2", "application/zip")
            .entrySet()) {
      assertAnswer(
          host.get(capture + "?format=" + type.getKey(), "Accept", BROWSER), 200, type.getValue());
    }
  }

  private void mistakesGetTheirStatusAndReason() throws Exception {
    assertAnswer(host.post("stackweave", "{\"event\": \"heap\"}"), 400, "json", "cpu, wall");
    assertAnswer(host.post("stackweave", "{\"duration\": 30}"), 400, "json", "with its unit");
    assertAnswer(host.post("stackweave", "{\"duration\": \"48h\"}"), 400, "json", "24h");
    assertThat(host.post("stackweave", "{").statusCode()).isEqualTo(400);
    assertAnswer(
        host.get("stackweave/captures/0?format=svg", "Accept", BROWSER), 400, "json", "collapsed");
    assertAnswer(host.get("stackweave/captures/0?trace=12"), 400, "json", "32 hexadecimal");
    assertAnswer(host.get("stackweave/captures/last"), 400, "json", "0 for the latest");
    assertAnswer(host.get("stackweave/captures/9999", "Accept", "text/plain"), 404, "json", "9999");
    assertAnswer(host.get("stackweave/dump"), 404, "json", "threaddump");
    assertAnswer(host.get("stackweave/threaddump?values=true"), 409, "json", "allow-values");
    assertAnswer(host.post("stackweave/recent", "{}"), 409, "json", "ontinuous");
  }

  /** On a management port of its own, where the filter must be in another context. */
  private void releasedRoutesAnswer() throws Exception {
    host.restart(
        EXPOSED,
        "stackweave.continuous.enabled=true",
        "management.server.port=0",
        "management.server.address=127.0.0.1");
    assertThat(Promises.released("route")).isNotEmpty();
    for (String route : Promises.released("route")) {
      String[] words = (route + " ").split(" ", 3);
      String path = words[1].substring("/actuator/".length());
      var answer = host.send(words[0], path, words[2].strip(), "Content-Type", "application/json");
      assertThat(answer.statusCode()).as("%s: %s", route, answer.body()).isEqualTo(200);
      assertThat(answer.headers().allValues("Cache-Control")).containsExactly("no-store");
    }
  }

  private void accessRulesAndSecurityApply() throws Exception {
    host.restart(EXPOSED, "spring.security.user.password={noop}secret");
    assertThat(host.get("stackweave/threaddump").statusCode()).isIn(401, 302);
    assertThat(host.post("stackweave", "{}").statusCode()).isIn(401, 403, 302);
    String user = "Basic " + Base64.getEncoder().encodeToString("user:secret".getBytes(UTF_8));
    assertAnswer(host.get("stackweave", "Authorization", user), 200, "json", "\"captures\":[]");

    host.restart(EXPOSED, "management.endpoint.stackweave.access=read-only");
    assertThat(host.post("stackweave", "{}").statusCode()).isEqualTo(405);
    assertAnswer(host.get("stackweave"), 200, "json", "\"captures\":[]");
    assertAnswer(host.get("stackweave/threaddump"), 200, "text/plain", "HostApplication.main");
  }

  /** It must come first, since the probe stays in the JVM once it is loaded. */
  private void aProfilerThatCannotLoadOrIsOffStopsNothing() throws Exception {
    host.restart(EXPOSED, "stackweave.native-dir=" + folder.resolve("absent"));
    assertAnswer(host.get("stackweave"), 200, "json", "\"available\":false", "absent");
    assertAnswer(host.post("stackweave", "{}"), 503, "json", "absent");

    assertThat(host.restart(EXPOSED, "stackweave.enabled=Off")).isZero();
    assertThat(host.get("stackweave").statusCode()).isEqualTo(404);
  }

  private static void assertAnswer(
      HttpResponse<String> response, int status, String type, String... parts) {
    assertThat(response.statusCode())
        .as("%s: %s", response.request(), response.body())
        .isEqualTo(status);
    assertThat(response.headers().firstValue("Content-Type").orElse("")).contains(type);
    assertThat(response.body()).isNotEmpty();
    for (String part : parts) {
      assertThat(response.body()).contains(part);
    }
  }
}
