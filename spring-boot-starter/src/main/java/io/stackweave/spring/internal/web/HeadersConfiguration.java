package io.stackweave.spring.internal.web;

import io.stackweave.spring.internal.StackweaveEndpoint;
import jakarta.servlet.Filter;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.server.WebFilter;

/** Adds the filter to the context that serves the actuator, and only if the endpoint is there. */
@ManagementContextConfiguration(proxyBeanMethods = false)
public final class HeadersConfiguration {
  HeadersConfiguration() {}

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnBean(StackweaveEndpoint.class)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static final class Servlet {
    @Bean
    Filter stackweaveHeaders(ObjectProvider<PathMappedEndpoints> endpoints) {
      return new ServletHeaders(new EndpointPath(endpoints));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnBean(StackweaveEndpoint.class)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  static final class Reactive {
    @Bean
    WebFilter stackweaveHeaders(ObjectProvider<PathMappedEndpoints> endpoints) {
      return new ReactiveHeaders(new EndpointPath(endpoints));
    }
  }
}
