package io.stackweave.otel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.ExportStatus;
import io.stackweave.testing.Child;
import io.stackweave.testing.Collector;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.LongTermJdks;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;

/** The jar as a guest: what it brings, which threads it starts, and how much heap it takes. */
class PackagedJarIT {
  @TempDir Path directory;

  @Test
  void onlySpanLinksKnowTheLibrariesByTheirOwnNames() throws IOException {
    try (ZipFile jar =
        new ZipFile(
            ProfileExporter.class.getProtectionDomain().getCodeSource().getLocation().getPath())) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        String name = entry.getName();
        if (!entry.isDirectory()) {
          assertThat(name)
              .matches(
                  "io/stackweave/otel/.*|module-info.class"
                      + "|META-INF/(MANIFEST.MF|LICENSE|NOTICE|maven/io.stackweave/.*)");
        }
        if (name.endsWith(".class") && !name.contains("/internal/spans/")) {
          assertThat(new String(jar.getInputStream(entry).readAllBytes(), ISO_8859_1))
              .as(name)
              .doesNotContain("io/opentelemetry/");
        }
      }
    }
  }

  @ParameterizedTest
  @LongTermJdks
  void itSendsAloneAndQuietlyOnItsOwnDaemonThreads(Jdk jdk) {
    try (Collector collector = new Collector(directory).start();
        Child child =
            jdk.java("-cp", ClassPaths.withoutOpenTelemetry(), Sender.class.getName())
                .with(collector.address("grpc"), collector.address("http/protobuf"))
                .env("OTEL_SERVICE_NAME", " checkout\r\n")
                .env("OTEL_RESOURCE_ATTRIBUTES", "service.name=ignored, team=a%2Cb+c")
                .start()) {
      String threads = child.awaitSuccess();

      assertThat(child.err()).isEmpty();
      assertThat(threads.lines())
          .isNotEmpty()
          .allMatch(line -> line.startsWith("daemon stackweave-"));
      assertThat(Received.by(collector))
          .hasSize(2)
          .allSatisfy(
              it ->
                  assertThat(it.resource())
                      .containsEntry("service.name", "checkout")
                      .containsEntry("team", "a,b+c"));
    }
  }

  @Test
  void memoryLevelsOffWhenTheCollectorNeverAnswers() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      String counts =
          Jdk.JDK17
              .java(
                  "-Xmx64m",
                  "-XX:+ExitOnOutOfMemoryError",
                  "-cp",
                  ClassPaths.withoutOpenTelemetry())
              .with(Flood.class.getName(), silent.getLocalPort())
              .run();

      assertThat(counts).contains("0 sent, 0 queued, 600 dropped");
    }
  }

  @Test
  void aFullHeapMakesItWaitAndASmallOneIsEnough() {
    try (Collector collector = new Collector(directory).start()) {
      String output =
          Jdk.JDK17
              .java("-Xmx64m", "-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError")
              .with("-cp", ClassPaths.withoutOpenTelemetry(), ShortOfHeap.class.getName())
              .with(collector.address("http/protobuf"))
              .run();

      assertThat(output).contains("queued low-memory", "MB of free heap", "sent none");
      assertThat(Received.by(collector).stream().mapToLong(Received::total).sum())
          .isEqualTo(20_000);
    }
  }

  /**
   * Exports with 5 MB of the heap free, and then with 11 MB beside the two regions that G1 needs.
   */
  static final class ShortOfHeap {
    private static final int PIECE = 16 << 10;
    private static final int G1_REGIONS = 2 << 20;
    private static final Deque<byte[]> BALLAST = new ArrayDeque<>();

    public static void main(String[] address) {
      Capture capture = Fixtures.distinct(1, 20_000);
      ProfileExporter exporter = Fixtures.exporter("http://" + address[0], "rate-limit", "0");
      Runtime runtime = Runtime.getRuntime();
      System.gc();
      long free = runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
      for (; free > 5 << 20; free -= PIECE + PIECE / 50) {
        BALLAST.add(new byte[PIECE]);
      }

      exporter.export(capture);
      Fixtures.awaitError(exporter);
      print(exporter);
      for (int piece = 0; piece < ((6 << 20) + G1_REGIONS) / PIECE; piece++) {
        BALLAST.remove();
      }
      // Garbage counts as used until a collection has seen it, as one of the application's would.
      Fixtures.await(
          exporter,
          () -> {
            System.gc();
            return exporter.queued() == 0;
          });
      print(exporter);
    }

    private static void print(ProfileExporter exporter) {
      ExportStatus status = exporter.statusOf(1).orElseThrow();
      System.out.println(status.state() + " " + status.cause() + ": " + status.message());
    }
  }

  /** Sends over both protocols, and lists the threads that this started. */
  static final class Sender {
    public static void main(String[] addresses) throws InterruptedException {
      Set<Thread> before = Thread.getAllStackTraces().keySet();
      try (ProfileExporter grpc = Fixtures.exporter("http://" + addresses[0], "protocol", "grpc");
          ProfileExporter http = Fixtures.exporter("http://" + addresses[1])) {
        startedSince(before).forEach(thread -> System.out.println("too early: " + thread));
        grpc.export(Fixtures.known(1, Event.CPU));
        http.export(Fixtures.known(2, Event.CPU));
        Fixtures.awaitEmptyQueue(grpc);
        Fixtures.awaitEmptyQueue(http);
        startedSince(before)
            .forEach(it -> System.out.println((it.isDaemon() ? "daemon " : "") + it.getName()));
      }
      long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
      for (Thread thread : startedSince(before)) {
        TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
      }
      startedSince(before).forEach(thread -> System.out.println("left behind: " + thread));
    }

    private static Set<Thread> startedSince(Set<Thread> before) {
      Set<Thread> threads = new HashSet<>(Thread.getAllStackTraces().keySet());
      threads.removeAll(before);
      return threads;
    }
  }

  /** Offers several times the heap in captures whose stacks all differ. */
  static final class Flood {
    public static void main(String[] port) {
      ProfileExporter exporter =
          Fixtures.exporter("http://127.0.0.1:" + port[0], "shutdown-timeout", "100ms");
      for (int id = 1; id <= 600; id++) {
        exporter.export(Fixtures.distinct(id, 2_000));
      }
      exporter.close();
      System.out.println(exporter.status());
    }
  }
}
