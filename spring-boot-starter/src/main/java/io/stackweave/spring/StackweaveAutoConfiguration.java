package io.stackweave.spring;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import io.opentelemetry.sdk.resources.Resource;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.jmx.JmxBridge;
import io.stackweave.jmx.StackweaveMetrics;
import io.stackweave.spring.internal.Installation;
import io.stackweave.spring.internal.ObservedEvents;
import io.stackweave.spring.internal.SpringSettings;
import io.stackweave.spring.internal.StackweaveEndpoint;
import java.util.HashMap;
import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * Gives an application a {@link Stackweave} bean, the MBeans, the meters, the triggers, the
 * exporter and the actuator endpoint, unless {@code stackweave.enabled} is false.
 */
@AutoConfiguration
@Conditional(SpringSettings.Enabled.class)
public final class StackweaveAutoConfiguration {
  StackweaveAutoConfiguration() {}

  @Bean
  Installation stackweaveInstallation(ConfigurableEnvironment environment) {
    return new Installation(
        SpringSettings.read(environment), environment.getProperty("spring.application.name", ""));
  }

  /** The installation closes it, since the exporter must outlive it. */
  @Bean(destroyMethod = "")
  Stackweave stackweave(Installation installation) {
    return installation.stackweave();
  }

  @Bean
  StackweaveMetrics stackweaveMetrics(Installation installation) {
    return new StackweaveMetrics(installation.stackweave(), installation.exporter());
  }

  /** Nothing asks for this bean, so lazy initialization would leave it out. */
  @Bean
  @Lazy(false)
  JmxBridge stackweaveJmxBridge(
      Installation installation, ObjectProvider<MeterRegistry> registries) {
    Settings settings = installation.settings();
    MeterRegistry registry = registries.getIfUnique();
    return registry == null
        ? JmxBridge.start(installation.stackweave(), settings, installation.exporter())
        : JmxBridge.start(installation.stackweave(), settings, installation.exporter(), registry);
  }

  /** Not as a handler bean, which would turn on a registry that has nothing to do. */
  @Bean
  @Lazy(false)
  SmartInitializingSingleton stackweaveObservedEvents(
      JmxBridge bridge, ObjectProvider<ObservationRegistry> registries) {
    return () ->
        registries.ifUnique(
            registry -> {
              if (!registry.isNoop()) {
                registry
                    .observationConfig()
                    .observationHandler(new ObservedEvents(bridge.timerEvents()));
              }
            });
  }

  @Bean
  @ConditionalOnAvailableEndpoint
  StackweaveEndpoint stackweaveEndpoint(Installation installation, JmxBridge bridge) {
    return new StackweaveEndpoint(
        installation.applicationName(), installation.stackweave(), installation.exporter(), bridge);
  }

  /** Profiles carry the same resource as the application's traces. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(Resource.class)
  static final class SharedResource {
    @Bean
    @Lazy(false)
    SmartInitializingSingleton stackweaveResource(
        Installation installation, ObjectProvider<Resource> resources) {
      return () ->
          resources.ifUnique(
              resource -> {
                Map<String, Object> attributes = new HashMap<>();
                resource
                    .getAttributes()
                    .forEach((key, value) -> attributes.put(key.getKey(), value));
                installation.useResource(attributes);
              });
    }
  }
}
