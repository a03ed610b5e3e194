package io.stackweave.spring.internal;

import io.stackweave.Settings;
import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Reads the {@code stackweave.*} properties, from every source and in Spring's order. */
public final class SpringSettings {
  private static final Pattern PROPERTY =
      Pattern.compile("(?i)stackweave[._](.+?)(?:[\\[_](\\d{1,6})[\\]_]?)?");

  private SpringSettings() {}

  public static Settings read(ConfigurableEnvironment environment) {
    Settings settings = Settings.empty().spelledWith("stackweave.");
    List<PropertySource<?>> sources = environment.getPropertySources().stream().toList();
    for (int i = sources.size() - 1; i >= 0; i--) {
      if (sources.get(i) instanceof EnumerablePropertySource<?> source) {
        settings = settings.with(valuesOf(source, environment));
      }
    }
    return settings;
  }

  static boolean enabled(Environment environment) {
    return Settings.empty()
        .with("stackweave.enabled", environment.getProperty("stackweave.enabled", ""))
        .flag("stackweave.enabled", true);
  }

  /** A list becomes one value, so that a source replaces another's list whole, as in Boot. */
  private static Map<String, String> valuesOf(
      EnumerablePropertySource<?> source, Environment environment) {
    Map<String, SortedMap<Integer, String>> items = new HashMap<>();
    for (String name : source.getPropertyNames()) {
      Matcher property = PROPERTY.matcher(name);
      Object value = property.matches() ? source.getProperty(name) : null;
      if (value != null) {
        items
            .computeIfAbsent(property.group(1).toLowerCase(Locale.ROOT), unused -> new TreeMap<>())
            .put(
                property.group(2) == null ? 0 : Integer.parseInt(property.group(2)),
                environment.resolvePlaceholders(value.toString()));
      }
    }
    Map<String, String> values = new HashMap<>();
    items.forEach((name, list) -> values.put(name, String.join(separator(name), list.values())));
    return values;
  }

  private static String separator(String name) {
    return name.endsWith("rules") ? "\n" : name.endsWith("path") ? File.pathSeparator : ",";
  }

  /** Unlike Boot's own condition, it reads {@code on} and {@code True } as every setting does. */
  public static final class Enabled implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      return enabled(context.getEnvironment());
    }
  }
}
