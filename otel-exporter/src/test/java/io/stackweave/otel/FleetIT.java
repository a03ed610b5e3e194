package io.stackweave.otel;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.testing.Child;
import io.stackweave.testing.Collector;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.Deflater;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * JVMs in continuous mode send to one collector, which is killed and started again. {@code
 * -Dfleet.jvms=8 -Dfleet.outage=60} gives the long form.
 */
class FleetIT {
  private static final int JVMS = Integer.getInteger("fleet.jvms", 3);
  private static final int OUTAGE_SECONDS = Integer.getInteger("fleet.outage", 3);

  private final List<Child> services = new ArrayList<>();

  @Test
  void noPeriodIsLostAndEachJvmStaysApart(@TempDir Path directory)
      throws IOException, InterruptedException {
    try (Collector collector = new Collector(directory).start()) {
      for (int i = 0; i < JVMS; i++) {
        String protocol = i % 2 == 0 ? "http/protobuf" : "grpc";
        services.add(
            Jdk.LONG_TERM
                .get(i % Jdk.LONG_TERM.size())
                .java(
                    "-XX:TieredStopAtLevel=1",
                    "-cp",
                    ClassPaths.withoutOpenTelemetry(),
                    Service.class.getName())
                .env("OTEL_SERVICE_NAME", "shop")
                .env("OTEL_EXPORTER_OTLP_ENDPOINT", "http://" + collector.address(protocol))
                .env("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
                .start());
      }
      services.forEach(service -> service.awaitOutput("(?m)^on: .* [1-9]\\d* sent"));

      collector.close();
      Thread.sleep(OUTAGE_SECONDS * 1000L);
      for (Child service : services) {
        service.awaitOutput("(?m)^failing: .* ([2-9]|\\d\\d+) queued");
      }
      collector.start();
      for (Child service : services) {
        service.process().getOutputStream().close();
      }
      services.forEach(Child::awaitSuccess);

      Map<Object, List<Received>> byInstance =
          Received.by(collector).stream()
              .distinct()
              .collect(groupingBy(it -> it.resource().get("service.instance.id")));
      assertThat(byInstance).hasSize(JVMS);
      byInstance.values().forEach(this::assertWhole);
    } finally {
      services.forEach(Child::close);
    }
  }

  private void assertWhole(List<Received> profiles) {
    Object pid = profiles.get(0).resource().get("process.pid");
    Child service =
        services.stream().filter(it -> pid.equals(it.process().pid())).findFirst().orElseThrow();
    List<String> periods =
        service.out().lines().filter(line -> line.startsWith("period ")).toList();

    assertThat(profiles)
        .map(
            it ->
                Service.describe(
                    Instant.EPOCH.plusNanos(it.profile().getTimeUnixNano()), it.total()))
        .containsExactlyInAnyOrderElementsOf(periods);
    assertThat(service.out()).endsWith(periods.size() + " sent, 0 queued, 0 dropped\n");
    assertThat(profiles.stream().flatMap(it -> it.samples().stream()))
        .as("native code, with its build id, under the Java code that called it")
        .anyMatch(
            line ->
                line.matches(
                    ".*Java_java_util_zip_Deflater.*libzip.so.*build_id.*FleetIT\\$Service.main\\(FleetIT.java:[1-9].*"));
    System.out.println("Process " + pid + ": all " + periods.size() + " profiles arrived");
  }

  /** Compresses now and then, prints each period, and ends when its input does. */
  static final class Service {
    public static void main(String[] arguments) throws InterruptedException {
      Settings settings =
          Settings.empty()
              .with(
                  Map.of(
                      "continuous.period",
                      "1s",
                      "continuous.cpu-interval",
                      "20ms",
                      "continuous.wall-interval",
                      "500ms",
                      "export.shutdown-timeout",
                      "60s"));
      Stackweave stackweave = Stackweave.open(settings);
      ProfileExporter exporter = ProfileExporter.create(stackweave, settings);
      stackweave.addListener(
          new CaptureListener() {
            @Override
            public void periodEnded(Capture period) {
              long unit = period.event() == Event.WALL ? period.interval().toNanos() : 1;
              if (period.count() > 0) {
                System.out.println(describe(period.start(), period.count() * unit));
              }
              System.out.println(exporter.status());
            }
          });
      stackweave.startContinuous();
      Thread input = new Thread(Service::awaitEndOfInput);
      input.start();
      byte[] data = new byte[1 << 19];
      new Random(1).nextBytes(data);
      while (input.isAlive()) {
        Deflater deflater = new Deflater();
        deflater.setInput(data);
        deflater.deflate(new byte[data.length]);
        deflater.end();
        input.join(150);
      }
      stackweave.close();
      exporter.close();
      System.out.println(exporter.status());
    }

    static String describe(Instant start, long total) {
      return "period " + start + " " + total;
    }

    private static void awaitEndOfInput() {
      try {
        System.in.transferTo(OutputStream.nullOutputStream());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
