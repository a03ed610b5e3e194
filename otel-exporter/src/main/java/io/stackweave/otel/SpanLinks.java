package io.stackweave.otel;

import io.stackweave.Settings;
import io.stackweave.otel.internal.spans.Installation;

/**
 * Makes each sample carry the OpenTelemetry span that is current on its thread. OpenTelemetry
 * accepts the hook only before the application first uses {@code Context}, so call {@link #install}
 * at the very start of {@code main}.
 */
public final class SpanLinks {
  private SpanLinks() {}

  /**
   * Hooks into the application's OpenTelemetry API, for the life of the JVM. It never throws, may
   * be called again, and does nothing where there is no such API.
   */
  public static void install() {
    install(Settings.fromEnvironment());
  }

  /** The same, with the {@code span-links} setting taken from these. The latest call decides. */
  public static void install(Settings settings) {
    Installation.install(settings);
  }

  /** One line for people: {@code on}, or {@code off} with the cause and the cure. */
  public static String status() {
    return Installation.status();
  }
}
