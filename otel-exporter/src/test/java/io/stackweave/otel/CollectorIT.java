package io.stackweave.otel;

import static io.stackweave.otel.Fixtures.await;
import static io.stackweave.otel.Fixtures.awaitEmptyQueue;
import static io.stackweave.otel.Fixtures.awaitError;
import static io.stackweave.otel.Fixtures.known;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
import io.stackweave.testing.Collector;
import io.stackweave.testing.Command;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Sends known captures to a real collector, and reads them back from its file. */
@ParameterizedClass
@ValueSource(strings = {"http/protobuf", "grpc"})
class CollectorIT {
  private static final String THREAD =
      "{thread.name=worker stackweave.thread.tid=101 thread.id=21}";
  private static final String LINK = "fffffffffffffffe0000000000000001/0000000000000abc";
  private static final String STACK =
      " | deflate(deflate.c:41) at 7f0000001234 in /lib/libz.so.1 7f0000001000-7f0000002000+1000"
          + " {process.executable.build_id.gnu=ab12 process.executable.build_id.htlhash=cd34}"
          + " | app.Größe.pack(App.java:20) < app.Main.main(App.java:8)";

  @TempDir static Path keys;
  @TempDir Path directory;
  private final String protocol;

  CollectorIT(String protocol) {
    this.protocol = protocol;
  }

  @BeforeAll
  static void makeCertificates() {
    certificate("ca");
    certificate("stranger");
    certificate(
        "server", "-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1");
    certificate("client", "-CA", "ca.pem", "-CAkey", "ca.key");
  }

  @Test
  void everythingComesBackEqual() {
    try (Collector collector = new Collector(directory).start()) {
      assertRoundTrip(collector, exporter("http", collector));
    }
  }

  @Test
  void everythingComesBackEqualOverMutualTlsWithoutGzip() {
    try (Collector collector = mutualTlsCollector()) {
      assertRoundTrip(
          collector,
          exporter(
              "https",
              collector,
              "compression",
              "none",
              "certificate",
              key("ca.pem"),
              "client-certificate",
              key("client.pem"),
              "client-key",
              key("client.key")));
    }
  }

  @Test
  void tlsFaultsAreNamedAndAMendedFileIsReadAgain() throws IOException {
    Path trusted = Files.copy(keys.resolve("stranger.pem"), directory.resolve("trusted.pem"));
    try (Collector collector = mutualTlsCollector();
        ProfileExporter anonymous = exporter("https", collector, "certificate", key("ca.pem"));
        ProfileExporter badKey =
            exporter(
                "https",
                collector,
                "client-certificate",
                key("client.pem"),
                "client-key",
                key("ca.pem"));
        ProfileExporter plain = exporter("http", collector);
        ProfileExporter mistrusting =
            exporter(
                "https",
                collector,
                "certificate",
                trusted.toString(),
                "client-certificate",
                key("client.pem"),
                "client-key",
                key("client.key"))) {
      Stream.of(anonymous, badKey, plain, mistrusting)
          .forEach(it -> it.export(known(1, Event.CPU)));

      assertThat(awaitError(anonymous)).contains("client certificate");
      assertThat(awaitError(badKey)).contains("Cannot read the client key", "PKCS #8");
      assertThat(awaitError(plain)).containsAnyOf("must begin with https", "the scheme");
      assertThat(awaitError(mistrusting))
          .contains("SSLHandshakeException", "OTEL_EXPORTER_OTLP_CERTIFICATE");

      Files.copy(keys.resolve("ca.pem"), trusted, StandardCopyOption.REPLACE_EXISTING);
      await(mistrusting, () -> mistrusting.sent() == 1);
      assertThat(Received.by(collector)).hasSize(1);
    }
  }

  @Test
  void aProfileFarOverTheSizeLimitArrivesInParts() {
    try (Collector collector = new Collector(directory).start();
        ProfileExporter exporter = exporter("http", collector)) {
      exporter.export(Fixtures.distinct(1, 60_000));
      awaitEmptyQueue(exporter);

      assertThat(exporter.sent()).as(exporter.status()).isOne();
      assertThat(collector.profiles().stream().mapToInt(part -> part.length).sum())
          .isGreaterThan(6 << 20);
      assertThat(Received.by(collector).stream().mapToLong(Received::total).sum())
          .isEqualTo(60_000);
    }
  }

  @Test
  void aFileThatWasWrittenInBatchesIsOneRequest() throws IOException, InterruptedException {
    byte[] file = Fixtures.distinct(1, 9_000).toBytes("otlp");
    try (Collector collector = new Collector(directory).start()) {
      URI url =
          URI.create("http://" + collector.address("http/protobuf") + "/v1development/profiles");
      HttpClient.newHttpClient()
          .send(
              HttpRequest.newBuilder(url)
                  .header("Content-Type", "application/x-protobuf")
                  .POST(HttpRequest.BodyPublishers.ofByteArray(file))
                  .build(),
              HttpResponse.BodyHandlers.discarding());

      List<String> samples = Received.by(collector).get(0).samples();
      assertThat(samples).hasSize(9_000);
      assertThat(samples.get(8_999)).contains("Class1.method8999(App.java:1)");
    }
  }

  @Test
  void aRequestThatIsTooLargeIsNotRetried() {
    try (Collector collector =
            new Collector(
                    directory,
                    "receivers.otlp.protocols.grpc.max_recv_msg_size_mib=1",
                    "receivers.otlp.protocols.http.max_request_body_size=1000000")
                .start();
        ProfileExporter exporter = exporter("http", collector)) {
      exporter.export(Fixtures.distinct(1, 15_000));
      awaitEmptyQueue(exporter);

      assertThat(exporter.dropped()).isOne();
      assertThat(exporter.lastError()).containsPattern("too large|larger than");
    }
  }

  @Test
  void aCollectorWithoutAProfilesPipelineGetsItsCure() throws IOException {
    String example =
        Files.readString(Oracles.projectRoot().resolve("examples/collector/config.yaml"));
    Path tracesOnly =
        Files.writeString(
            directory.resolve("config.yaml"), example.replaceFirst("    profiles:\n.*\n.*\n", ""));
    try (Collector collector = new Collector(directory).start(tracesOnly);
        ProfileExporter exporter = exporter("http", collector)) {
      exporter.export(known(1, Event.CPU));
      awaitEmptyQueue(exporter);

      assertThat(exporter.dropped()).isOne();
      assertThat(exporter.status())
          .startsWith("failing")
          .contains(protocol.equals("grpc") ? "UNIMPLEMENTED" : "HTTP 404")
          .contains("--feature-gates=service.profilesSupport");
    }
  }

  private static void assertRoundTrip(Collector collector, ProfileExporter exporter) {
    exporter.export(known(1, Event.CPU));
    await(exporter, () -> exporter.queued() == 0 || !exporter.lastError().isEmpty());
    exporter.useResource(Map.of("service.name", "from-the-sdk", "replicas", 3L));
    exporter.export(known(0, Event.WALL));
    exporter.close();

    assertThat(exporter.status()).endsWith("2 sent, 0 queued, 0 dropped");
    List<Received> received = Received.by(collector);
    assertThat(received).extracting(Received::type).containsExactly("samples", "wall");
    assertThat(received.get(0).samples())
        .containsExactly("3 " + LINK + " " + THREAD + STACK, "4 " + THREAD + STACK);
    assertThat(received.get(0).resource())
        .containsEntry("service.name", "shop")
        .containsEntry("host.name", "shop-1")
        .containsEntry("process.pid", 4711L)
        .containsEntry("telemetry.sdk.language", "java")
        .containsKey("service.instance.id");
    assertThat(received.get(1).samples())
        .as("a period has no thread attributes")
        .containsExactly("30000000 " + LINK + " {}" + STACK, "40000000 {}" + STACK);
    assertThat(received.get(1).resource())
        .isEqualTo(
            Map.of(
                "service.name",
                "from-the-sdk",
                "replicas",
                3L,
                "service.instance.id",
                received.get(0).resource().get("service.instance.id"),
                "host.name",
                "shop-1",
                "process.pid",
                4711L));
  }

  private ProfileExporter exporter(String scheme, Collector collector, String... settings) {
    List<String> all = new ArrayList<>(List.of("protocol", protocol, "shutdown-timeout", "60s"));
    all.addAll(List.of(settings));
    return Fixtures.exporter(
        scheme + "://" + collector.address(protocol), all.toArray(String[]::new));
  }

  private Collector mutualTlsCollector() {
    String tls =
        "receivers.otlp.protocols." + (protocol.equals("grpc") ? "grpc" : "http") + ".tls.";
    return new Collector(
            directory,
            tls + "cert_file=" + key("server.pem"),
            tls + "key_file=" + key("server.key"),
            tls + "client_ca_file=" + key("ca.pem"))
        .start();
  }

  private static String key(String name) {
    return keys.resolve(name).toString();
  }

  private static void certificate(String name, Object... options) {
    Command.of(
            Oracles.program("openssl"),
            "req",
            "-x509",
            "-nodes",
            "-days",
            2,
            "-subj",
            "/CN=" + name)
        .with("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256")
        .with("-keyout", name + ".key", "-out", name + ".pem")
        .with(options)
        .in(keys)
        .run();
  }
}
