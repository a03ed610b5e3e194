package io.stackweave.agent.internal.runtime;

import java.util.ArrayList;
import java.util.List;

/** The JDK's modules that single features need. A runtime made by jlink may lack any of them. */
enum JdkModules {
  MBEANS("java.management"),
  EXPORT("java.logging");

  @SuppressWarnings("ImmutableEnumChecker") // List.copyOf is immutable.
  private final List<String> missing;

  JdkModules(String... names) {
    List<String> lacking = new ArrayList<>();
    for (String name : names) {
      if (!has(name)) {
        lacking.add(name);
      }
    }
    missing = List.copyOf(lacking);
  }

  static boolean has(String name) {
    return ModuleLayer.boot().findModule(name).isPresent();
  }

  boolean present() {
    return missing.isEmpty();
  }

  /** The cause and the cure. */
  String complaint() {
    String names = String.join(",", missing);
    return "this Java runtime lacks " + names + "; add that with --add-modules " + names;
  }
}
