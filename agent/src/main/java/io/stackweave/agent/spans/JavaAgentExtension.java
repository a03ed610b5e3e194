package io.stackweave.agent.spans;

import io.opentelemetry.javaagent.extension.AgentListener;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.stackweave.agent.Agent;
import io.stackweave.agent.FirstUseHook;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.Objects;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;

/**
 * Starts Stackweave as an extension of the OpenTelemetry Java agent. Only that agent looks for this
 * interface. The SDK's own extension points would also be found, through our jar on the class path,
 * by applications that cannot load them.
 */
public final class JavaAgentExtension implements AgentListener {
  private @Nullable Path jar;

  /** The agent makes its listeners before its SDK, and so before anything has used Context. */
  public JavaAgentExtension() {
    try {
      jar = ownJar();
      FirstUseHook.installSpanLinks(callAgent("loaderFrom", jar));
    } catch (IOException | ReflectiveOperationException | RuntimeException | LinkageError e) {
      report(e);
    }
  }

  /** Only now does the start delay begin: the agent's own start takes longer than it. */
  @Override
  public void afterAgent(AutoConfiguredOpenTelemetrySdk sdk) {
    if (jar == null) {
      return;
    }
    try {
      callAgent("startFrom", jar)
          .loadClass("io.stackweave.otel.internal.spans.ApplicationResource")
          .getMethod("learnFromSdk", Object.class)
          .invoke(null, sdk);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      report(e);
    }
  }

  /** There is no MBean yet, and a throw would stop the OpenTelemetry agent too. */
  private static void report(Throwable failure) {
    System.err.println(
        "Stackweave's extension failed: "
            + Objects.requireNonNullElse(failure.getCause(), failure));
  }

  private static ClassLoader callAgent(String method, Path jar)
      throws ReflectiveOperationException {
    return (ClassLoader) agentClass().getMethod(method, Path.class).invoke(null, jar);
  }

  /** If the jar is also a {@code -javaagent}, spans must go to the copy that has the probe. */
  private static Class<?> agentClass() {
    try {
      return ClassLoader.getSystemClassLoader().loadClass(Agent.class.getName());
    } catch (ClassNotFoundException onlyAnExtension) {
      return Agent.class;
    }
  }

  /** An extension's URLs are opaque. Only the connection to one of its classes knows the file. */
  private static Path ownJar() throws IOException, ReflectiveOperationException {
    URLConnection connection =
        Objects.requireNonNull(JavaAgentExtension.class.getResource("JavaAgentExtension.class"))
            .openConnection();
    for (Field field : connection.getClass().getDeclaredFields()) {
      if (field.getType() == JarFile.class) {
        field.setAccessible(true);
        return Path.of(((JarFile) field.get(connection)).getName());
      }
    }
    throw new FileNotFoundException(
        "this OpenTelemetry agent hides its extensions' files; use Stackweave as a -javaagent");
  }
}
