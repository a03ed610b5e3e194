package io.stackweave.agent.spans;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.profiles.v1development.Link;
import io.opentelemetry.proto.profiles.v1development.ProfilesData;
import io.opentelemetry.proto.profiles.v1development.ProfilesDictionary;
import io.opentelemetry.proto.profiles.v1development.Sample;
import io.opentelemetry.proto.resource.v1.Resource;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.TracesData;
import io.stackweave.agent.AgentJar;
import io.stackweave.testing.Collector;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds each sample that a real collector received against the traces that it received. */
@Tag("slow")
class SpanLinksIT {
  private static final String WORK = TracedService.Work.class.getName();
  private static final String API = "test-classes|opentelemetry-(api|context|common)-.*";
  private static final String SDK = API + "|(opentelemetry-(sdk|exporter)|okhttp|okio|kotlin)-.*";

  enum SetUp {
    AGENT,
    LIBRARY,
    EXTENSION,
    BOTH
  }

  private final Map<ByteString, Span> spans = new HashMap<>();
  private final Set<String> methodsSeen = new HashSet<>();
  private final List<String> wrong = new ArrayList<>();
  private long traced;
  private long linked;
  private long onVirtualThreads;

  @ParameterizedTest
  @CsvSource({"AGENT, JDK17", "AGENT, JDK25", "LIBRARY, JDK21", "EXTENSION, JDK21", "BOTH, JDK17"})
  void samplesCarryTheSpanThatWasCurrent(SetUp setUp, Jdk jdk, @TempDir Path directory)
      throws IOException {
    try (Collector collector = new Collector(directory).start()) {
      String output = service(setUp, jdk, collector).run();
      assertThat(output).contains("Log manager: OwnLogManager", "Span links: on");

      Resource traceResource = readTraces(collector);
      boolean javaAgent = setUp == SetUp.EXTENSION || setUp == SetUp.BOTH;
      for (byte[] message : collector.profiles()) {
        ProfilesData data = ProfilesData.parseFrom(message);
        ProfilesDictionary dictionary = data.getDictionary();
        for (Sample sample :
            data.getResourceProfiles(0).getScopeProfiles(0).getProfiles(0).getSamplesList()) {
          check(sample, dictionary, javaAgent);
        }
        if (javaAgent || dictionary.getLinkTableCount() > 1) {
          var resource = attributes(data.getResourceProfiles(0).getResource(), dictionary);
          var expected = new HashMap<>(attributes(traceResource, dictionary));
          for (String identity : List.of("service.instance.id", "host.name", "process.pid")) {
            expected.putIfAbsent(identity, resource.get(identity));
          }
          assertThat(resource).isEqualTo(expected);
        }
      }
    }

    System.out.printf(
        "%s on %s: %d of %d linked, %d wrongly%n", setUp, jdk, linked, traced, wrong.size());
    assertThat(wrong).isEmpty();
    assertThat(methodsSeen).hasSize(9);
    assertThat(linked).isGreaterThanOrEqualTo((long) Math.ceil(0.99 * traced));
    assertThat(onVirtualThreads > 0).isEqualTo(jdk.feature() >= 21);
  }

  private Resource readTraces(Collector collector) throws IOException {
    Set<Resource> resources = new HashSet<>();
    for (byte[] message : collector.traces()) {
      for (ResourceSpans batch : TracesData.parseFrom(message).getResourceSpansList()) {
        resources.add(batch.getResource());
        batch
            .getScopeSpansList()
            .forEach(
                scope -> scope.getSpansList().forEach(span -> spans.put(span.getSpanId(), span)));
      }
    }
    assertThat(resources).hasSize(1);
    return resources.iterator().next();
  }

  private void check(Sample sample, ProfilesDictionary dictionary, boolean javaAgent) {
    String method = workMethod(sample, dictionary).orElse("");
    Link link = dictionary.getLinkTable(sample.getLinkIndex());
    Span span = spans.get(link.getSpanId());
    if (sample.getLinkIndex() != 0
        && (span == null || !span.getTraceId().equals(link.getTraceId()))) {
      wrong.add(method + " in a span that the collector does not have");
    }
    if (method.isEmpty()) {
      return;
    }
    methodsSeen.add(method);
    traced += method.equals("untraced") ? 0 : sample.getValues(0);
    if (span == null) {
      return;
    }
    linked += sample.getValues(0);
    String expected =
        switch (method) {
          case "audit" -> javaAgent ? "Work.audit" : "request";
          case "inherited" -> "request";
          default -> method;
        };
    Map<String, Long> ids =
        sample.getAttributeIndicesList().stream()
            .map(dictionary::getAttributeTable)
            .collect(
                toMap(
                    it -> dictionary.getStringTable(it.getKeyStrindex()),
                    it -> it.getValue().getIntValue()));
    long thread = ids.get("thread.id");
    assertThat(ids.getOrDefault("stackweave.virtual_thread.id", thread)).isEqualTo(thread);
    onVirtualThreads += ids.containsKey("stackweave.virtual_thread.id") ? 1 : 0;
    KeyValue sameThread =
        KeyValue.newBuilder()
            .setKey("thread.id")
            .setValue(AnyValue.newBuilder().setIntValue(thread))
            .build();
    if (!span.getName().equals(expected)
        || !(method.equals("inherited") || span.getAttributesList().contains(sameThread))) {
      wrong.add(method + " on thread " + thread + " in " + span);
    }
  }

  private static Optional<String> workMethod(Sample sample, ProfilesDictionary dictionary) {
    return dictionary.getStackTable(sample.getStackIndex()).getLocationIndicesList().stream()
        .flatMap(location -> dictionary.getLocationTable(location).getLinesList().stream())
        .map(
            line ->
                dictionary.getStringTable(
                    dictionary.getFunctionTable(line.getFunctionIndex()).getNameStrindex()))
        .filter(name -> name.startsWith(WORK + "."))
        .map(name -> name.substring(WORK.length() + 1))
        // Under the Java agent, a method's own frame also holds the code that opens its span.
        .dropWhile(name -> !name.equals("spin"))
        .skip(1)
        .findFirst();
  }

  /** The collector may move a profile's keys and strings into the dictionary. */
  private static Map<String, AnyValue> attributes(
      Resource resource, ProfilesDictionary dictionary) {
    return resource.getAttributesList().stream()
        .collect(
            toMap(
                it -> it.getKey() + dictionary.getStringTable(it.getKeyStrindex()),
                it -> inline(it.getValue(), dictionary)));
  }

  private static AnyValue inline(AnyValue value, ProfilesDictionary dictionary) {
    AnyValue.Builder plain = value.toBuilder();
    if (value.hasStringValueStrindex()) {
      plain.setStringValue(dictionary.getStringTable(value.getStringValueStrindex()));
    }
    for (int i = 0; i < value.getArrayValue().getValuesCount(); i++) {
      plain
          .getArrayValueBuilder()
          .setValues(i, inline(value.getArrayValue().getValues(i), dictionary));
    }
    return plain.build();
  }

  private static Command service(SetUp setUp, Jdk jdk, Collector collector) {
    String ours = "-javaagent:" + AgentJar.path();
    String theirs = "-javaagent:" + classPath("opentelemetry-javaagent-\\d.*");
    String extension = "-Dotel.javaagent.extensions=" + AgentJar.path();
    Command java =
        switch (setUp) {
          case AGENT -> jdk.java(ours, "-cp", classPath(SDK));
          case LIBRARY -> jdk.java("-cp", classPath(SDK + "|(stackweave-o|jna|caffeine|xz).*"));
          case EXTENSION -> jdk.java(theirs, extension, "-cp", classPath(API));
          case BOTH -> jdk.java(ours, theirs, extension, "-cp", classPath(API));
        };
    return java.with("-XX:TieredStopAtLevel=1", "-XX:CompileCommand=quiet")
        .with("-XX:CompileCommand=dontinline," + WORK + "::*", TracedService.class.getName(), setUp)
        .env("STACKWEAVE_START_DELAY", "2s")
        .env("STACKWEAVE_CONTINUOUS_ENABLED", true)
        .env("STACKWEAVE_CONTINUOUS_PERIOD", "1s")
        .env("STACKWEAVE_CONTINUOUS_CPU_INTERVAL", "4ms")
        .env("STACKWEAVE_EXPORT_THREAD_ATTRIBUTES", true)
        .env("STACKWEAVE_EXPORT_RESOURCE_LIMIT", 100)
        .env("STACKWEAVE_EXPORT_SHUTDOWN_TIMEOUT", "60s")
        .env("OTEL_EXPORTER_OTLP_ENDPOINT", "http://" + collector.address("http/protobuf"))
        .env("OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf")
        .env("OTEL_METRICS_EXPORTER", "none")
        .env("OTEL_LOGS_EXPORTER", "none")
        .env("OTEL_BSP_MAX_QUEUE_SIZE", 100_000)
        .env("OTEL_INSTRUMENTATION_METHODS_INCLUDE", WORK + "[audit]");
  }

  private static String classPath(String fileNames) {
    return Pattern.compile(":")
        .splitAsStream(System.getProperty("java.class.path"))
        .filter(entry -> Path.of(entry).getFileName().toString().matches(fileNames))
        .collect(joining(":"));
  }
}
