package io.stackweave.otel.internal.config;

import io.opentelemetry.sdk.resources.Resource;
import io.stackweave.otel.internal.spans.ApplicationResource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says whose profiles they are: as the application's traces do, or else as the settings do. */
public final class ProfileResource {
  /** What tells one replica from another. */
  private static final List<String> IDENTITY =
      List.of("service.name", "service.instance.id", "host.name", "process.pid");

  /** From the most useful to the least. The user's own attributes match none, and rank as 1. */
  private static final List<Pattern> RANKS =
      Stream.of(
              "service\\..*|deployment\\..*|host\\.name|process\\.pid",
              "k8s\\..*\\.name|container\\.(id|name)|cloud\\.(region|availability_zone)",
              "(k8s|container|cloud|aws|gcp|azure)\\..*|process\\.runtime\\.version|host\\.arch",
              "(host|os|process)\\..*(?<!command_args|command_line|description)",
              "(host|os|process|telemetry)\\..*")
          .map(Pattern::compile)
          .toList();

  /** Made on first use, which is on the exporter's thread: it starts the security providers. */
  private static final class Instance {
    static final String ID = UUID.randomUUID().toString();
  }

  /** The attributes to send, and the names of those that there was no room for. */
  public record Fitted(Map<String, Object> attributes, List<String> leftOut) {}

  private final Map<String, String> configured;
  private volatile @Nullable Map<String, Object> handedOver;

  public ProfileResource(Map<String, String> defaults, Map<String, String> settings) {
    configured = new HashMap<>(defaults);
    configured.putAll(settings);
  }

  public void use(Map<String, ?> attributes) {
    handedOver = Map.copyOf(attributes);
  }

  /** A store refuses a profile that has more attributes than it has room for. */
  public Fitted fit(Map<String, Object> process, ExportSettings settings) {
    Map<String, Object> attributes = all(process);
    List<String> leftOut =
        attributes.keySet().stream()
            .sorted(Comparator.comparingInt(ProfileResource::rank).thenComparing(name -> name))
            .skip(settings.resourceLimit())
            .toList();
    leftOut.forEach(attributes::remove);
    if (settings.resourceOnSamples()) {
      // Pyroscope reads a number even where it cannot read its name, and refuses it as nameless.
      attributes.replaceAll((name, value) -> numbersAsText(value));
    }
    return new Fitted(attributes, leftOut);
  }

  private Map<String, Object> all(Map<String, Object> process) {
    Map<String, Object> own = own(process);
    Map<String, Object> given = handedOver;
    Map<String, Object> attributes =
        new HashMap<>(given != null ? given : ApplicationResource.attributes().orElse(own));
    IDENTITY.forEach(name -> attributes.computeIfAbsent(name, own::get));
    return attributes;
  }

  private Map<String, Object> own(Map<String, Object> process) {
    Map<String, Object> attributes = new HashMap<>();
    Resource.getDefault()
        .getAttributes()
        .forEach((key, value) -> attributes.put(key.getKey(), value));
    attributes.put("service.instance.id", Instance.ID);
    attributes.putAll(process);
    attributes.putAll(configured);
    return attributes;
  }

  private static Object numbersAsText(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(ProfileResource::numbersAsText).toList();
    }
    return value instanceof Number ? value.toString() : value;
  }

  private static int rank(String name) {
    if (IDENTITY.contains(name)) {
      return IDENTITY.indexOf(name) - IDENTITY.size();
    }
    for (int rank = 0; rank < RANKS.size(); rank++) {
      if (RANKS.get(rank).matcher(name).matches()) {
        return rank;
      }
    }
    return 1;
  }
}
