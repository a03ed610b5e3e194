package io.stackweave.agent.internal.runtime;

import java.util.ArrayList;
import java.util.List;

/** The JDK's modules that single features need. A runtime made by jlink may lack any of them. */
enum JdkModules {
  MBEANS("java.management"),
  EXPORT("java.logging");

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> names;

  JdkModules(String... names) {
    this.names = List.of(names);
  }

  static boolean has(String name) {
    return ModuleLayer.boot().findModule(name).isPresent();
  }

  boolean present() {
    return missing().isEmpty();
  }

  /** The cause and the cure. */
  String complaint() {
    String missing = String.join(",", missing());
    return "this Java runtime lacks " + missing + "; add that with --add-modules " + missing;
  }

  private List<String> missing() {
    List<String> missing = new ArrayList<>();
    for (String name : names) {
      if (!has(name)) {
        missing.add(name);
      }
    }
    return missing;
  }
}
