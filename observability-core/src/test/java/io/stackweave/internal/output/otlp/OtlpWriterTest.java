package io.stackweave.internal.output.otlp;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.opentelemetry.proto.collector.profiles.v1development.ExportProfilesServiceRequest;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.ArrayValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.profiles.v1development.KeyValueAndUnit;
import io.opentelemetry.proto.profiles.v1development.Link;
import io.opentelemetry.proto.profiles.v1development.Profile;
import io.opentelemetry.proto.profiles.v1development.ProfilesDictionary;
import io.opentelemetry.proto.profiles.v1development.ValueType;
import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.output.protobuf.KnownProfile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reads our bytes with OpenTelemetry's generated classes, and checks what receivers do not. */
class OtlpWriterTest {
  @ParameterizedTest
  @CsvSource({
    "CPU, samples/count, cpu/nanoseconds, 10000000, 1",
    "WALL, wall/nanoseconds, wall/nanoseconds, 10000000, 10000000",
    "SNAPSHOT, threads/count, snapshot/count, 1, 1"
  })
  void eachSampleIsOneTotal(
      Event event, String sampleType, String periodType, long period, long scale)
      throws IOException {
    Decoded request = write(KnownProfile.of(event));
    Profile profile = request.profile();

    assertThat(request.type(profile.getSampleType())).isEqualTo(sampleType);
    assertThat(request.type(profile.getPeriodType())).isEqualTo(periodType);
    assertThat(profile.getPeriod()).isEqualTo(period);
    assertThat(profile.getTimeUnixNano()).isEqualTo(KnownProfile.START);
    assertThat(profile.getDurationNano()).isEqualTo(1_000_000_000);
    assertThat(profile.getSamplesList())
        .allMatch(sample -> sample.getTimestampsUnixNanoCount() == 0)
        .extracting(sample -> sample.getValuesList())
        .containsExactly(List.of(3 * scale), List.of(2 * scale), List.of(4 * scale));
  }

  @Test
  void aPhysicalFrameIsOneLocation() throws IOException {
    Decoded request = write(KnownProfile.of(Event.CPU));

    assertThat(request.stack(0))
        .containsExactly(
            "cache::hash:12 cache::get<int>:41",
            "app.Cache.get:0",
            "app.Orders.find:20 app.Orders.load:8",
            "app.Main.main:3",
            "call_stub:0");
    assertThat(request.stack(1)).containsExactly("app.Orders.find:20", "[gap: stack cut]:0");
    assertThat(
            request.attributes(request.dictionary().getLocationTable(1).getAttributeIndicesList()))
        .containsEntry("profile.frame.type", "native");
    assertThat(
            request.attributes(request.dictionary().getLocationTable(2).getAttributeIndicesList()))
        .isEqualTo(Map.of("profile.frame.type", "jvm", "stackweave.frame.kind", "compiled"));
  }

  @Test
  void tablesBeginWithZeroAndHoldNothingTwice() throws IOException {
    ProfilesDictionary dictionary = write(KnownProfile.of(Event.WALL)).dictionary();

    assertThat(
            List.of(
                dictionary.getMappingTableList(),
                dictionary.getLocationTableList(),
                dictionary.getFunctionTableList(),
                dictionary.getAttributeTableList(),
                dictionary.getStackTableList()))
        .allSatisfy(
            table -> {
              assertThat(table.get(0).getSerializedSize()).isZero();
              assertThat(table).hasSizeGreaterThan(1).doesNotHaveDuplicates();
            });
    assertThat(dictionary.getStringTableList()).startsWith("").doesNotHaveDuplicates();
    assertThat(dictionary.getLinkTable(0))
        .isEqualTo(
            Link.newBuilder()
                .setTraceId(ByteString.copyFrom(new byte[16]))
                .setSpanId(ByteString.copyFrom(new byte[8]))
                .build());
  }

  @Test
  void threadAttributesCanBeLeftOut() throws IOException {
    Decoded with = write(KnownProfile.of(Event.WALL));
    Decoded without = split(KnownProfile.of(Event.CPU), Map.of()).get(0);

    assertThat(with.attributes(with.profile().getSamples(1).getAttributeIndicesList()))
        .isEqualTo(
            Map.of(
                "thread.name",
                KnownProfile.ODD_NAME.replace('\ud800', '?'),
                "stackweave.thread.tid",
                102L,
                "jvm.thread.state",
                "waiting"));
    assertThat(with.attributes(with.profile().getSamples(2).getAttributeIndicesList()))
        .containsEntry("thread.id", 21L)
        .containsEntry("stackweave.virtual_thread.id", 77L);
    assertThat(without.profile().getSamplesList())
        .allMatch(it -> it.getAttributeIndicesCount() == 0);
  }

  @Test
  void resourceValuesKeepTheirTypesEvenWhenZero() throws IOException {
    Map<String, Object> resource =
        Map.of("a", "", "b", false, "c", 0L, "d", -1.5, "e", List.of(-1L));

    assertThat(
            split(KnownProfile.of(Event.CPU), resource)
                .get(0)
                .request()
                .getResourceProfiles(0)
                .getResource()
                .getAttributesList())
        .extracting(KeyValue::getValue)
        .containsExactly(
            AnyValue.newBuilder().setStringValue("").build(),
            AnyValue.newBuilder().setBoolValue(false).build(),
            AnyValue.newBuilder().setIntValue(0).build(),
            AnyValue.newBuilder().setDoubleValue(-1.5).build(),
            AnyValue.newBuilder()
                .setArrayValue(
                    ArrayValue.newBuilder().addValues(AnyValue.newBuilder().setIntValue(-1)))
                .build());
  }

  @ParameterizedTest(name = "{0} samples, {1} deep, names of {2}")
  @CsvSource({"40000, 1, 1", "3000, 8, 300"})
  void aLargeProfileIsSplitAndLosesNothing(int count, int depth, int nameLength)
      throws IOException {
    Random random = new Random(count);
    Definitions.Builder definitions = new Definitions.Builder();
    definitions.location(new Location("worker", 1, 1, true, 5, -1, Map.of()));
    Samples samples = new Samples();
    Map<List<String>, Long> expected = new HashMap<>();
    for (int i = 0; i < count; i++) {
      List<Frame> stack =
          random
              .ints(depth, 0, depth == 1 ? 50 : 1_000_000)
              .mapToObj(
                  n -> KnownProfile.java("m".repeat(nameLength) + n, 1, FrameKind.COMPILED, false))
              .toList();
      long weight = random.nextLong(1, 10);
      samples.add(
          new Sample(
              KnownProfile.START + i,
              0,
              definitions.stack(stack),
              weight,
              ThreadState.RUNNABLE,
              new SpanLink(1, 1, i + 1),
              0));
      expected.merge(stack.stream().map(frame -> frame.name() + ":1").toList(), weight, Long::sum);
    }

    Recording recording =
        new Recording(KnownProfile.header(Event.CPU), definitions.build(), samples);
    List<Decoded> parts = split(recording, Map.of());

    Map<List<String>, Long> found = new HashMap<>();
    long lost = 0;
    for (Decoded part : parts) {
      assertThat(part.request().getSerializedSize()).isLessThan(2_000_000);
      assertThat(part.profile().getSamplesCount()).isBetween(1, 16_000);
      for (int i = 0; i < part.profile().getSamplesCount(); i++) {
        found.merge(part.stack(i), part.profile().getSamples(i).getValues(0), Long::sum);
      }
      lost +=
          (long)
              part.attributes(part.profile().getAttributeIndicesList())
                  .getOrDefault("stackweave.capture.lost", 0L);
    }
    assertThat(parts)
        .hasSizeGreaterThan(2)
        .extracting(it -> it.profile().getProfileId())
        .doesNotHaveDuplicates();
    assertThat(found).isEqualTo(expected);
    assertThat(lost).isEqualTo(5);
    assertThat(parts)
        .extracting(it -> it.profile().getTimeUnixNano() / 1_000_000)
        .as("the milliseconds at which the parts start")
        .isSorted()
        .doesNotHaveDuplicates();

    Decoded file = write(recording);
    found.clear();
    for (int i = 0; i < file.profile().getSamplesCount(); i++) {
      found.merge(file.stack(i), file.profile().getSamples(i).getValues(0), Long::sum);
    }
    assertThat(found).as("the file, which is written in batches").isEqualTo(expected);
  }

  @Test
  void everyLocationHasAFrameType() throws IOException {
    Decoded request = write(KnownProfile.of(Event.CPU));

    assertThat(request.dictionary().getLocationTableList().stream().skip(1))
        .map(location -> request.attributes(location.getAttributeIndicesList()))
        .anyMatch(about -> about.get("stackweave.frame.kind").equals("gap"))
        .allMatch(about -> about.containsKey("profile.frame.type"));
  }

  @Test
  void aLongValueIsCutBetweenCharacters() throws IOException {
    String cut =
        split(KnownProfile.of(Event.CPU), Map.of("command", "\ud83d\ude00".repeat(600)))
            .get(0)
            .request()
            .getResourceProfiles(0)
            .getResource()
            .getAttributes(0)
            .getValue()
            .getStringValue();

    assertThat(cut).isEqualTo("\ud83d\ude00".repeat(511) + "...");
  }

  @Test
  void onlyTheBusiestThreadsAreNamedAndTheProfileSaysSo() throws IOException {
    Definitions.Builder definitions = new Definitions.Builder();
    int stack = definitions.stack(List.of(Frame.stub("work")));
    Samples samples = new Samples();
    for (int i = 1; i <= 250; i++) {
      int thread = definitions.location(new Location("t" + i, i, i, true, 5, -1, Map.of()));
      samples.append(KnownProfile.START, thread, stack, i, ThreadState.RUNNABLE);
    }
    Recording recording =
        new Recording(KnownProfile.header(Event.CPU), definitions.build(), samples);

    Decoded request = split(recording, shape(Map.of(), Shape.Threads.BUSIEST)).get(0);

    Map<Object, Long> byName = new HashMap<>();
    for (var sample : request.profile().getSamplesList()) {
      byName.put(
          request.attributes(sample.getAttributeIndicesList()).get("thread.name"),
          sample.getValues(0));
    }
    assertThat(byName).hasSize(201).containsEntry("t51", 51L);
    assertThat(byName).containsEntry("[other threads]", 50L * 51 / 2);
    assertThat(request.attributes(request.profile().getAttributeIndicesList()).toString())
        .contains("50 more are shown as one");
  }

  @Test
  void virtualThreadsAreNeverASeriesEach() throws IOException {
    Definitions.Builder definitions = new Definitions.Builder();
    int stack = definitions.stack(List.of(Frame.stub("work")));
    Samples samples = new Samples();
    for (int i = 1; i <= 300; i++) {
      int thread =
          definitions.location(Virtual.PLAIN.toLocation(i % 3 == 0 ? "" : "job-" + i, 0, i));
      samples.append(KnownProfile.START, thread, stack, 1, ThreadState.RUNNABLE);
    }
    Recording recording =
        new Recording(KnownProfile.header(Event.CPU), definitions.build(), samples);

    Decoded request = split(recording, shape(Map.of(), Shape.Threads.BUSIEST)).get(0);

    assertThat(request.profile().getSamplesList())
        .extracting(sample -> request.attributes(sample.getAttributeIndicesList()).toString())
        .containsOnly("{thread.name=job-*}", "{thread.name=(unnamed virtual threads)}");
  }

  private static Decoded write(Recording recording) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    OtlpWriter.write(recording, out);
    return new Decoded(ExportProfilesServiceRequest.parseFrom(out.toByteArray()));
  }

  private static List<Decoded> split(Recording recording, Map<String, ?> resource)
      throws IOException {
    return split(recording, shape(resource, Shape.Threads.NONE));
  }

  private static Shape shape(Map<String, ?> resource, Shape.Threads threads) {
    return new Shape(resource, 0, false, threads, false, Parts.FULL_BYTES, time -> time);
  }

  private static List<Decoded> split(Recording recording, Shape shape) throws IOException {
    List<Decoded> parts = new ArrayList<>();
    for (Parts it = new Parts(recording, shape); it.hasNext(); ) {
      parts.add(new Decoded(ExportProfilesServiceRequest.parseFrom(it.next())));
    }
    return parts;
  }

  private record Decoded(ExportProfilesServiceRequest request) {
    ProfilesDictionary dictionary() {
      return request.getDictionary();
    }

    Profile profile() {
      return request.getResourceProfiles(0).getScopeProfiles(0).getProfiles(0);
    }

    String type(ValueType type) {
      return string(type.getTypeStrindex()) + "/" + string(type.getUnitStrindex());
    }

    List<String> stack(int sample) {
      return dictionary()
          .getStackTable(profile().getSamples(sample).getStackIndex())
          .getLocationIndicesList()
          .stream()
          .map(this::location)
          .toList();
    }

    Map<String, Object> attributes(List<Integer> indices) {
      return indices.stream()
          .map(dictionary()::getAttributeTable)
          .collect(Collectors.toMap(it -> string(it.getKeyStrindex()), Decoded::value));
    }

    private static Object value(KeyValueAndUnit attribute) {
      return attribute.getValue().getAllFields().values().iterator().next();
    }

    private String location(int index) {
      return dictionary().getLocationTable(index).getLinesList().stream()
          .map(
              line ->
                  string(dictionary().getFunctionTable(line.getFunctionIndex()).getNameStrindex())
                      + ":"
                      + line.getLine())
          .collect(Collectors.joining(" "));
    }

    private String string(int index) {
      return dictionary().getStringTable(index);
    }
  }
}
