package io.stackweave.testing.incidents;

import java.util.List;

/** The suite, by its sets. */
public final class Incidents {
  public static final List<String> SETS = List.of("main", "held-out", "healthy");

  private Incidents() {}

  public static List<Incident> of(String set) {
    return switch (set) {
      case "main" -> MainIncidents.ALL;
      case "held-out" -> HeldOutIncidents.ALL;
      case "healthy" -> HealthyJvms.ALL;
      default ->
          throw new IllegalArgumentException(
              "Unknown set \"" + set + "\"; allowed: " + String.join(", ", SETS));
    };
  }

  public static Incident named(String name) {
    return SETS.stream()
        .flatMap(set -> of(set).stream())
        .filter(incident -> incident.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Unknown incident \"" + name + "\"; --list names them"));
  }
}
