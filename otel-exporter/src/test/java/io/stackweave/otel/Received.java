package io.stackweave.otel;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.google.protobuf.InvalidProtocolBufferException;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.profiles.v1development.Link;
import io.opentelemetry.proto.profiles.v1development.Location;
import io.opentelemetry.proto.profiles.v1development.Mapping;
import io.opentelemetry.proto.profiles.v1development.Profile;
import io.opentelemetry.proto.profiles.v1development.ProfilesData;
import io.opentelemetry.proto.profiles.v1development.ProfilesDictionary;
import io.opentelemetry.proto.profiles.v1development.Sample;
import io.stackweave.testing.Collector;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** One request as a receiver has it, with its indices followed. */
record Received(ProfilesData data) {
  static Received of(byte[] message) {
    try {
      return new Received(ProfilesData.parseFrom(message));
    } catch (InvalidProtocolBufferException e) {
      throw new AssertionError(e);
    }
  }

  static List<Received> by(Collector collector) {
    return collector.profiles().stream().map(Received::of).toList();
  }

  Profile profile() {
    return data.getResourceProfiles(0).getScopeProfiles(0).getProfiles(0);
  }

  String type() {
    return string(profile().getSampleType().getTypeStrindex());
  }

  long total() {
    return profile().getSamplesList().stream().mapToLong(sample -> sample.getValues(0)).sum();
  }

  Map<String, Object> resource() {
    return data.getResourceProfiles(0).getResource().getAttributesList().stream()
        .collect(toMap(this::key, attribute -> value(attribute.getValue())));
  }

  /** Each sample on one line: its value, link, attributes and locations. */
  List<String> samples() {
    return profile().getSamplesList().stream().map(this::sample).toList();
  }

  private String sample(Sample sample) {
    Link link = dictionary().getLinkTable(sample.getLinkIndex());
    String ids =
        HexFormat.of().formatHex(link.getTraceId().toByteArray())
            + "/"
            + HexFormat.of().formatHex(link.getSpanId().toByteArray());
    return sample.getValues(0)
        + (sample.getLinkIndex() == 0 ? " " : " " + ids + " ")
        + attributes(sample.getAttributeIndicesList())
        + dictionary().getStackTable(sample.getStackIndex()).getLocationIndicesList().stream()
            .map(index -> " | " + location(dictionary().getLocationTable(index)))
            .collect(joining());
  }

  private String location(Location location) {
    String lines =
        location.getLinesList().stream()
            .map(
                line -> {
                  var function = dictionary().getFunctionTable(line.getFunctionIndex());
                  return string(function.getNameStrindex())
                      + "("
                      + string(function.getFilenameStrindex())
                      + ":"
                      + line.getLine()
                      + ")";
                })
            .collect(joining(" < "));
    Mapping mapping = dictionary().getMappingTable(location.getMappingIndex());
    return location.getMappingIndex() == 0
        ? lines
        : String.format(
            "%s at %x in %s %x-%x+%x %s",
            lines,
            location.getAddress(),
            string(mapping.getFilenameStrindex()),
            mapping.getMemoryStart(),
            mapping.getMemoryLimit(),
            mapping.getFileOffset(),
            attributes(mapping.getAttributeIndicesList()));
  }

  private String attributes(List<Integer> indices) {
    return indices.stream()
        .map(dictionary()::getAttributeTable)
        .map(attribute -> string(attribute.getKeyStrindex()) + "=" + value(attribute.getValue()))
        .collect(joining(" ", "{", "}"));
  }

  /** The collector may move keys and strings into the dictionary. */
  private String key(KeyValue attribute) {
    return attribute.getKeyStrindex() == 0
        ? attribute.getKey()
        : string(attribute.getKeyStrindex());
  }

  private Object value(AnyValue value) {
    return value.hasStringValueStrindex()
        ? string(value.getStringValueStrindex())
        : value.getAllFields().values().iterator().next();
  }

  private ProfilesDictionary dictionary() {
    return data.getDictionary();
  }

  private String string(int index) {
    return dictionary().getStringTable(index);
  }
}
