package io.stackweave.otel;

import static io.stackweave.testing.store.ProfileStore.CPU;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.testing.Collector;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import io.stackweave.testing.store.ProfileStore;
import io.stackweave.testing.store.ProfileStore.Series;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Through a real collector into a store that has Pyroscope's rules. */
@Tag("slow")
class StoreIT {
  private static final long INTERVAL = 10_000_000;
  private static final String CPU_APART = "capture_cpu:cpu:nanoseconds:capture_cpu:nanoseconds";

  private final long now = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
  private ProfileStore store;
  private Collector collector;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    store = new ProfileStore();
    collector = store.collector(directory);
  }

  @AfterEach
  void stop() {
    if (collector != null) {
      collector.close();
    }
    store.close();
  }

  @Test
  void theCollectorValidatesTheExample() {
    Command.of(Oracles.program("otelcol"), "validate", "--feature-gates=service.profilesSupport")
        .with("--config", Oracles.projectRoot().resolve("examples/collector/pyroscope.yaml"))
        .run();
  }

  @Test
  void aHundredThousandStacksArriveWithTheirExactTotal() throws InterruptedException {
    // All in one millisecond, so that the samples' own times cannot keep the parts apart.
    Capture capture = capture(1, Event.CPU, 100_000, i -> null, false);

    send(endpoint(), capture);

    store.await(it -> it.total(CPU) >= capture.count() * INTERVAL);
    assertThat(store.losses()).isEmpty();
    assertThat(store.total(CPU)).isEqualTo(capture.count() * INTERVAL);
    assertThat(store.series())
        .allSatisfy(it -> assertThat(it.labels()).containsEntry("service_name", "shop"));
  }

  /** When this fails, the collector has changed, and the docs may stop asking for the setting. */
  @Test
  void theCollectorMovesTheResourceToWhereTheStoreCannotReadIt() throws InterruptedException {
    send(endpoint(), capture(1, Event.CPU, 1, i -> null, false), "resource-on-samples", "false");

    store.await(it -> !it.series().isEmpty());
    assertThat(store.losses()).singleElement().asString().contains("a label has no name");
  }

  /** With no collector between, whose queue could bunch up what was paced. */
  @Test
  void thePartsStayUnderTheRateLimit() {
    Capture capture = capture(1, Event.CPU, 30_000, i -> new SpanLink(1, i + 1, i + 1), false);

    send(store.url(), capture);

    assertThat(store.throttled()).isZero();
    assertThat(store.total(CPU)).isEqualTo(capture.count() * INTERVAL);
  }

  @Test
  void tracesOnVirtualThreadsMakeFewSeries() throws InterruptedException {
    String output =
        Jdk.JDK21
            .java("-XX:TieredStopAtLevel=1", "-cp", ClassPaths.withoutOpenTelemetry())
            .with(BusyService.ManyTraces.class.getName(), endpoint())
            .run();
    long traces = figure(output, "traces");

    store.await(it -> it.total(CPU) >= figure(output, "nanos"));
    assertThat(store.losses()).isEmpty();
    assertThat(traces).isGreaterThan(300);
    assertThat(store.series()).hasSizeLessThan(40);
    System.out.println(traces + " sampled traces made " + store.series().size() + " series");
  }

  @Test
  void theStoreDoesRefuseASeriesForEachVirtualThread() throws InterruptedException {
    IntFunction<SpanLink> traces = i -> new SpanLink(1, i + 1, i + 1);
    Capture capture = capture(1, Event.CPU, 10_000, traces, true);
    send(endpoint(), capture);
    store.await(it -> it.total(CPU) >= capture.count() * INTERVAL);
    assertThat(store.series()).hasSize(1);

    send(endpoint(), capture(2, Event.WALL, 10_000, traces, true), "thread-attributes", "true");

    store.await(it -> false);
    assertThat(store.losses().get(0)).contains("too many series");
  }

  @Test
  void tenMinutesWithTriggersAndCapturesCountOnce() throws InterruptedException {
    String output =
        Jdk.JDK17
            .java("-XX:TieredStopAtLevel=1", "-cp", ClassPaths.withoutOpenTelemetry())
            .with(BusyService.TenMinutes.class.getName(), endpoint())
            .run();

    store.await(it -> it.total(CPU) + it.total(CPU_APART) >= figure(output, "exported"));
    System.out.printf(
        "CPU time: %d true, %d in the store, %d apart%n",
        figure(output, "true"), store.total(CPU), store.total(CPU_APART));
    assertThat(store.losses()).isEmpty();
    assertThat(figure(output, "triggered")).isGreaterThanOrEqualTo(4);
    assertThat(store.total(CPU)).isCloseTo(figure(output, "true"), withinPercentage(5));
    assertThat(store.total(CPU_APART)).isGreaterThan(store.total(CPU) / 2);
  }

  @ParameterizedTest(name = "direct: {0}")
  @ValueSource(booleans = {false, true})
  void aLargeResourceGetsInWithWhatMattersMost(boolean direct) throws InterruptedException {
    Map<String, Object> resource = new HashMap<>();
    for (String name :
        """
        cloud.account.id cloud.availability_zone cloud.platform cloud.provider cloud.region
        container.id deployment.environment.name host.arch host.id host.name host.type
        k8s.cluster.name k8s.deployment.name k8s.namespace.name k8s.node.name k8s.pod.name
        k8s.pod.uid os.description os.type process.executable.path process.pid
        process.runtime.description process.runtime.name process.runtime.version
        service.instance.id service.name service.version telemetry.distro.name
        telemetry.distro.version telemetry.sdk.language telemetry.sdk.name telemetry.sdk.version\
        """
            .split("\\s+", -1)) {
      resource.put(name, "value");
    }
    resource.put("process.command_line", "java -cp " + "library.jar:".repeat(500));
    resource.put("team", "\u00e9".repeat(2_000));
    try (ProfileExporter exporter =
        exporter(direct ? store.url() : endpoint(), "thread-attributes", "true")) {
      exporter.useResource(resource);
      exporter.export(capture(1, Event.WALL, 1, i -> null, true));
      store.await(it -> !it.series().isEmpty());

      assertThat(store.losses()).isEmpty();
      assertThat(store.series().iterator().next().labels())
          .hasSize(direct ? 30 : 29)
          .containsKeys("service.instance.id", "k8s.pod.name", "team", "process.pid");
      assertThat(exporter.statusLines().get(0)).contains("os.description", "resource-limit");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "ALLOC, space:alloc_space:bytes:space:bytes, heap",
    "LIVE, space:inuse_space:bytes:space:bytes, heap",
    "NATIVE_ALLOC, space:alloc_space:bytes:space:bytes, native",
    "NATIVE_LIVE, space:inuse_space:bytes:space:bytes, native",
    "LOCK, contentions:delay:nanoseconds:contentions:count,"
  })
  void eachEventHasItsTypeAndCountsInItsUnit(Event event, String type, String memory)
      throws InterruptedException {
    Capture capture = capture(1, event, 10, i -> null, false);

    send(endpoint(), capture);

    store.await(it -> !it.series().isEmpty());
    assertThat(store.total(type)).isEqualTo(capture.count());
    assertThat(store.series())
        .map(Series::labels)
        .allSatisfy(labels -> assertThat(labels.get("stackweave.memory")).isEqualTo(memory));
  }

  private String endpoint() {
    return "http://" + collector.address("http/protobuf");
  }

  /** Set up as the docs say: the store itself needs no setting, and the collector needs one. */
  private ProfileExporter exporter(String endpoint, String... settings) {
    List<String> all = new ArrayList<>(List.of(settings));
    if (!endpoint.equals(store.url())) {
      all.addAll(0, List.of("resource-on-samples", "true"));
    }
    return Fixtures.exporter(endpoint, all.toArray(String[]::new));
  }

  private void send(String endpoint, Capture capture, String... settings) {
    try (ProfileExporter exporter = exporter(endpoint, settings)) {
      exporter.export(capture);
      Fixtures.awaitEmptyQueue(exporter);
      assertThat(exporter.sent()).as(exporter.status()).isOne();
    }
  }

  private static long figure(String output, String name) {
    return Long.parseLong(output.replaceFirst("(?s).*\\b" + name + "=(\\d+).*", "$1"));
  }

  /** Stacks that all differ. In a lock profile, each is there for a waiter and for a holder. */
  private Capture capture(
      long id, Event event, int stacks, IntFunction<SpanLink> spans, boolean virtual) {
    Definitions.Builder definitions = new Definitions.Builder();
    definitions.location(new Location("worker", 101, 21, true, 5, -1, Map.of()));
    Samples samples = new Samples();
    for (int i = 0; i < stacks; i++) {
      int stack =
          definitions.stack(
              List.of(Frame.stub("app.Leaf.m" + i), Frame.stub("app.Caller.m" + i % 100)));
      long weight = 1L + i % 7;
      long thread = virtual ? i + 100L : 0;
      samples.add(
          new Sample(now + i, 0, stack, weight, ThreadState.RUNNABLE, spans.apply(i), thread));
      if (event == Event.LOCK) {
        samples.append(now + i, 0, stack, weight, ThreadState.HOLDING);
      }
    }
    InterruptGenerator generator = new InterruptGenerator(event, INTERVAL);
    Header header =
        new Header(id, generator, now, 1_000_000, 0, -1, "", List.of(), "shop-1", 4711, "VM");
    return new RecordedCapture(new Recording(header, definitions.build(), samples));
  }
}
