package io.stackweave.otel.internal.config;

import io.opentelemetry.sdk.resources.Resource;
import io.stackweave.otel.internal.spans.ApplicationResource;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Says whose profiles they are: as the application's traces do, or else as the settings do. */
public final class ProfileResource {
  /** Made on first use, which is on the exporter's thread: it starts the security providers. */
  private static final class Instance {
    static final String ID = UUID.randomUUID().toString();
  }

  private final Map<String, String> configured;
  private volatile @Nullable Map<String, Object> handedOver;

  public ProfileResource(Map<String, String> defaults, Map<String, String> settings) {
    configured = new HashMap<>(defaults);
    configured.putAll(settings);
  }

  public void use(Map<String, ?> attributes) {
    handedOver = Map.copyOf(attributes);
  }

  public Map<String, Object> attributes(Map<String, Object> process) {
    Map<String, Object> given = handedOver;
    return given != null ? given : ApplicationResource.attributes().orElseGet(() -> own(process));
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
}
