package io.stackweave.testing.store;

import static com.google.protobuf.CodedOutputStream.computeUInt64SizeNoTag;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.profiles.v1development.Function;
import io.opentelemetry.proto.profiles.v1development.KeyValueAndUnit;
import io.opentelemetry.proto.profiles.v1development.Line;
import io.opentelemetry.proto.profiles.v1development.Link;
import io.opentelemetry.proto.profiles.v1development.Location;
import io.opentelemetry.proto.profiles.v1development.Profile;
import io.opentelemetry.proto.profiles.v1development.ProfilesDictionary;
import io.opentelemetry.proto.profiles.v1development.Sample;
import io.opentelemetry.proto.profiles.v1development.ValueType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One OTLP profile as Pyroscope sees it: a total for each series, and its size as pprof. */
final class ConvertedProfile {
  /** The tag and the length that a field takes, at most, in profiles of the sizes allowed. */
  private static final int FIELD = 3;

  private final ProfilesDictionary dictionary;
  private final Map<Map<String, String>, Long> totals = new HashMap<>();
  private final Set<String> strings = new HashSet<>();
  private final Set<Integer> locations = new HashSet<>();
  private final Set<Integer> functions = new HashSet<>();
  private final String type;
  private long bytes;

  /** The attributes are the resource's and then the scope's. The profile's own are never read. */
  ConvertedProfile(Profile profile, List<KeyValue> attributes, ProfilesDictionary dictionary) {
    this.dictionary = dictionary;
    // pkg/ingester/otlp/convert.go, newProfileBuilder: counts of CPU samples become nanoseconds.
    // Any other profile is named after its period type.
    String given = text(profile.getSampleType()) + ":" + text(profile.getPeriodType());
    boolean cpu = given.equals("samples:count:cpu:nanoseconds");
    String name = cpu ? "process_cpu" : string(profile.getPeriodType().getTypeStrindex());
    type = name + ":" + (cpu ? "cpu:nanoseconds:cpu:nanoseconds" : given);

    // pkg/ingester/otlp/ingest_handler.go, export: four labels of its own, and each attribute.
    Map<String, String> common = new HashMap<>();
    common.putAll(Map.of("__delta__", "false", "__otel__", "true", "__name__", name));
    attributes.forEach(attribute -> label(common, attribute.getKey(), attribute.getValue()));
    common.put("service_name", common.getOrDefault("service.name", "unknown_service"));
    common.forEach((key, value) -> bytes += key.length() + value.length());

    for (Sample sample : profile.getSamplesList()) {
      // convert.go, convertSampleBack: one value for each sample.
      if (sample.getValuesCount() != 1) {
        throw new IllegalArgumentException("sample values length mismatch");
      }
      long value = sample.getValues(0) * (cpu ? profile.getPeriod() : 1);
      // pkg/model/pprofsplit/pprof_split.go, VisitSampleSeries: a series for each set of a sample's
      // labels other than span_id and, since 2.1.0, trace_id.
      Map<String, String> series = new HashMap<>(common);
      for (int index : sample.getAttributeIndicesList()) {
        KeyValueAndUnit attribute = dictionary.getAttributeTable(index);
        if (string(attribute.getKeyStrindex()).equals("service.name")) {
          // convert.go, serviceNameFromSample: a sample's service wins over the resource's.
          series.put("service_name", text(attribute.getValue()));
          continue;
        }
        label(series, string(attribute.getKeyStrindex()), attribute.getValue());
        bytes += FIELD + reference(string(attribute.getKeyStrindex()));
        bytes += reference(text(attribute.getValue()));
      }
      totals.merge(series, value, Long::sum);
      measure(sample, value);
    }
  }

  /** Such as {@code process_cpu:cpu:nanoseconds:cpu:nanoseconds}. */
  String type() {
    return type;
  }

  Map<Map<String, String>, Long> totals() {
    return totals;
  }

  /** A little more than the size of the pprof message, which the limits on size and rate count. */
  long bytes() {
    return bytes;
  }

  private void measure(Sample sample, long value) {
    bytes += 3 * FIELD + computeUInt64SizeNoTag(value);
    if (sample.getLinkIndex() != 0) {
      Link link = dictionary.getLinkTable(sample.getLinkIndex());
      for (var id : List.of(link.getSpanId(), link.getTraceId())) {
        bytes += 2 * FIELD + reference(HexFormat.of().formatHex(id.toByteArray()));
      }
    }
    for (int index : dictionary.getStackTable(sample.getStackIndex()).getLocationIndicesList()) {
      bytes += computeUInt64SizeNoTag(index);
      if (locations.add(index)) {
        Location location = dictionary.getLocationTable(index);
        bytes += 4 * FIELD + computeUInt64SizeNoTag(location.getAddress());
        location.getLinesList().forEach(this::measure);
      }
    }
  }

  private void measure(Line line) {
    bytes += 3 * FIELD;
    if (functions.add(line.getFunctionIndex())) {
      Function function = dictionary.getFunctionTable(line.getFunctionIndex());
      bytes += 2 * FIELD;
      for (int text :
          List.of(
              function.getNameStrindex(),
              function.getSystemNameStrindex(),
              function.getFilenameStrindex())) {
        bytes += reference(string(text));
      }
    }
  }

  /** A string's index, and the string too the first time. */
  private int reference(String text) {
    return FIELD + (strings.add(text) ? FIELD + text.getBytes(UTF_8).length : 0);
  }

  private static void label(Map<String, String> labels, String key, AnyValue value) {
    if (!text(value).isEmpty()) {
      labels.putIfAbsent(key, text(value));
    }
  }

  /**
   * ingest_handler.go, stringValueFromAnyValue: an inline string, an integer, or a list of one of
   * them. A reference into the dictionary is not followed.
   */
  private static String text(AnyValue value) {
    AnyValue one =
        value.getArrayValue().getValuesCount() == 1 ? value.getArrayValue().getValues(0) : value;
    return one.hasIntValue() ? Long.toString(one.getIntValue()) : one.getStringValue();
  }

  private String text(ValueType valueType) {
    return string(valueType.getTypeStrindex()) + ":" + string(valueType.getUnitStrindex());
  }

  private String string(int index) {
    return dictionary.getStringTable(index);
  }
}
