package io.stackweave.otel.internal.spans;

import io.stackweave.Settings;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the OpenTelemetry API and adds {@link PublishingStorage} to its wrappers. It goes by name,
 * since the API may be missing or be the Java agent's renamed one. It never uses Context itself:
 * that would shut out the wrappers which the application has yet to add.
 */
public final class Installation {
  private static final String API = "io.opentelemetry.";
  private static final String JAVA_AGENT_API = API + "javaagent.shaded." + API;
  private static final String STORAGE = "context.ContextStorage";

  private static volatile boolean enabled = true;
  private static @Nullable String hookStatus;
  private static volatile String status = "off: SpanLinks.install() was not called";

  private Installation() {}

  public static synchronized void install(Settings settings) {
    try {
      enabled = settings.flag("span-links", true);
    } catch (IllegalArgumentException e) {
      enabled = false;
      status = "off: " + e.getMessage();
      return;
    }
    if (enabled && hookStatus == null) {
      try {
        hookStatus = hook();
      } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
        hookStatus = "off: this OpenTelemetry API could not be hooked: " + e;
      }
    }
    status = enabled && hookStatus != null ? hookStatus : "off: span-links is false";
  }

  public static String status() {
    return status;
  }

  public static boolean enabled() {
    return enabled;
  }

  private static String hook() throws ReflectiveOperationException {
    // Beside the Java agent, the application's API does not see the agent's own spans come and go.
    Class<?> agentStorage = find(JAVA_AGENT_API + STORAGE);
    if (agentStorage != null && agentStorage.getClassLoader() == null) {
      return wrap(JAVA_AGENT_API, ".javaagent.PublishingStorage")
          ? "on, through the OpenTelemetry Java agent"
          : "off: the OpenTelemetry Java agent started first; in place of -javaagent, give it"
              + " -Dotel.javaagent.extensions=stackweave-agent.jar";
    }
    Class<?> storage = find(API + STORAGE);
    if (storage == null || find(API + "api.trace.Span") == null) {
      return "off: the OpenTelemetry API is not on the class path; if the application loads it by"
          + " itself, use Stackweave's library or Spring Boot starter";
    }
    if (hasCustomStorage(storage)) {
      return "off: a ContextStorageProvider keeps contexts in its own way, so a thread's span could"
          + " change unseen";
    }
    return wrap(API, ".PublishingStorage")
        ? "on"
        : "off: the application used OpenTelemetry's Context first; start the JVM with Stackweave's"
            + " -javaagent, or call SpanLinks.install() at the start of main";
  }

  /** Returns false if it came too late, which the API only logs. */
  private static boolean wrap(String api, String storageClass) throws ReflectiveOperationException {
    Object wrapper =
        Class.forName(Installation.class.getPackageName() + storageClass)
            .getMethod("wrapper")
            .invoke(null);
    load(api + STORAGE).getMethod("addWrapper", Function.class).invoke(null, wrapper);
    Method wrappers = load(api + STORAGE + "Wrappers").getDeclaredMethod("getWrappers");
    try {
      wrappers.setAccessible(true);
    } catch (InaccessibleObjectException closedModule) {
      return true;
    }
    return ((List<?>) wrappers.invoke(null)).contains(wrapper);
  }

  private static boolean hasCustomStorage(Class<?> storage) {
    ClassLoader loader =
        Objects.requireNonNullElse(storage.getClassLoader(), ClassLoader.getSystemClassLoader());
    return !"default".equals(System.getProperty(API + "context.contextStorageProvider"))
        && loader.getResource("META-INF/services/" + storage.getName() + "Provider") != null;
  }

  private static @Nullable Class<?> find(String name) {
    try {
      return load(name);
    } catch (ClassNotFoundException absent) {
      return null;
    }
  }

  private static Class<?> load(String name) throws ClassNotFoundException {
    Class<?> type = Class.forName(name, false, Installation.class.getClassLoader());
    // The application's API may be in any module, or in none.
    Installation.class.getModule().addReads(type.getModule());
    return type;
  }
}
