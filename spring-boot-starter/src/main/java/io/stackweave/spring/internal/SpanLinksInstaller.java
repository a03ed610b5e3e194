package io.stackweave.spring.internal;

import io.stackweave.otel.SpanLinks;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.core.Ordered;

/** OpenTelemetry takes a hook only before its first use, which may come before any bean of ours. */
public final class SpanLinksInstaller
    implements ApplicationListener<ApplicationEnvironmentPreparedEvent>, Ordered {
  @Override
  public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
    if (SpringSettings.enabled(event.getEnvironment())) {
      SpanLinks.install(SpringSettings.read(event.getEnvironment()));
    }
  }

  /** After Boot has read the configuration files (10), and before it starts logging (20). */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE + 15;
  }
}
