package io.stackweave.otel.internal.config;

import io.stackweave.Settings;
import java.util.Locale;
import java.util.Optional;

/**
 * Finds an option such as {@code client-key}: in our setting {@code export.client-key}, or else in
 * {@code OTEL_EXPORTER_OTLP_PROFILES_CLIENT_KEY}, or else in {@code OTEL_EXPORTER_OTLP_CLIENT_KEY}.
 */
public final class Sources {
  private static final String GENERAL = "OTEL_EXPORTER_OTLP_";
  private static final String FOR_PROFILES = GENERAL + "PROFILES_";

  /** A value, with the name under which the user gave it. */
  record Given(String name, String value) {
    String word() {
      return value.toLowerCase(Locale.ROOT);
    }

    boolean isSignalsOwn() {
      return name.startsWith(FOR_PROFILES);
    }

    IllegalArgumentException refusal(String allowed) {
      return new IllegalArgumentException(name + " is \"" + value + "\"; give " + allowed);
    }
  }

  private final Settings settings;
  private final OtelVariables variables;

  Sources(Settings settings, OtelVariables variables) {
    this.settings = settings;
    this.variables = variables;
  }

  Optional<Given> get(String option) {
    return settings
        .text("export." + option)
        .map(value -> new Given(setting(option), value))
        .or(() -> variable(FOR_PROFILES, option))
        .or(() -> variable(GENERAL, option));
  }

  /** Our own setting, as this user writes it. */
  public String setting(String option) {
    return settings.spelling("export." + option);
  }

  /** What to set to change an option: never a name that another, already set, would override. */
  public String advice(String option) {
    String general = variableName(GENERAL, option);
    return get(option)
        .map(Given::name)
        .map(name -> name.equals(general) ? name : name + " (which overrides " + general + ")")
        .orElse(general + " or " + setting(option));
  }

  private Optional<Given> variable(String prefix, String option) {
    String name = variableName(prefix, option);
    return variables.get(name).map(value -> new Given(name, value));
  }

  private static String variableName(String prefix, String option) {
    return prefix + option.toUpperCase(Locale.ROOT).replace('-', '_');
  }
}
