package io.stackweave.benchmarks.peers;

import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;

/**
 * The Spring Boot example's requests per second, in alternating windows with and without a 10 ms
 * CPU profile. Given a number of rounds and events, it runs those events at once, at their
 * defaults.
 */
public final class ServiceThroughput {
  private static final int ROUNDS = 41;
  private static final int WINDOW_MILLIS = 1_500;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String base;
  private final List<String> events;
  private final int rounds;

  private ServiceThroughput(String base, List<String> arguments) {
    this.base = base;
    rounds = arguments.isEmpty() ? ROUNDS : Integer.parseInt(arguments.get(0));
    events = arguments.isEmpty() ? List.of("cpu") : arguments.subList(1, arguments.size());
  }

  public static void main(String[] arguments) throws Exception {
    try (Child service =
        Command.of(
                System.getProperty("java.home") + "/bin/java",
                "--enable-native-access=ALL-UNNAMED",
                "-jar",
                "examples/spring-boot/target/stackweave-example-spring-boot.jar",
                "--server.port=0",
                "--stackweave.continuous.enabled=false",
                "--stackweave.triggers.rules=")
            .start()) {
      new ServiceThroughput(
              "http://127.0.0.1:" + service.awaitOutput("started on port (\\d+)").group(1),
              List.of(arguments))
          .run();
    }
  }

  private void run() throws Exception {
    for (int i = 0; i < 8; i++) {
      window(true);
    }
    Ratios profiled = new Ratios("Throughput under " + String.join(", ", events), "requests/s");
    Ratios noise = new Ratios("The noise: unprofiled twice", "requests/s");
    double before = window(false);
    for (int round = 0; round < rounds; round++) {
      double during = window(true);
      double after = window(false);
      profiled.add(during, (before + after) / 2);
      noise.add(after, before);
      before = after;
    }
    profiled.print("unprofiled");
    noise.print("unprofiled");
  }

  private double window(boolean profile) throws Exception {
    for (String event : profile ? events : List.<String>of()) {
      send(
          HttpRequest.newBuilder(URI.create(base + "/actuator/stackweave"))
              .header("Content-Type", "application/json")
              .POST(
                  HttpRequest.BodyPublishers.ofString(
                      "{\"event\": \""
                          + event
                          + "\", \"duration\": \""
                          + WINDOW_MILLIS
                          + "ms\"}")));
    }
    long start = System.nanoTime();
    int requests = 0;
    for (; System.nanoTime() - start < WINDOW_MILLIS * 1_000_000L; requests++) {
      send(HttpRequest.newBuilder(URI.create(base + "/api/compress")));
    }
    double rate = requests * 1e9 / (System.nanoTime() - start);
    // The capture's names are looked up after it ends, which must not slow the next window.
    Thread.sleep(200);
    return rate;
  }

  private void send(HttpRequest.Builder request) throws Exception {
    HttpResponse<String> response =
        client.send(
            request.timeout(Duration.ofSeconds(30)).build(), HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() >= 300) {
      throw new IllegalStateException(response + ": " + response.body());
    }
  }
}
