package io.stackweave.agent.hosts;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * Uses old versions of Stackweave's libraries, once it is told that Stackweave has used its own.
 */
public final class OwnLibraries {
  private OwnLibraries() {}

  public static void main(String[] args) throws Exception {
    System.out.println("ready");
    new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).readLine();
    System.out.println("jna.loaded: " + System.getProperty("jna.loaded"));
    Class<?> jna = Class.forName("com.sun.jna.Native");
    System.out.println("pointer size: " + jna.getField("POINTER_SIZE").get(null));
    for (String name :
        List.of(
            "com.sun.jna.Native",
            "com.github.benmanes.caffeine.cache.Caffeine",
            "com.google.protobuf.CodedOutputStream",
            "io.opentelemetry.api.trace.Span",
            "io.micrometer.core.instrument.Meter",
            "io.stackweave.Stackweave")) {
      try {
        Object jar = Class.forName(name).getProtectionDomain().getCodeSource().getLocation();
        System.out.println(name + ": " + jar.toString().replaceAll(".*/", ""));
      } catch (ClassNotFoundException e) {
        System.out.println(name + ": absent");
      }
    }
  }
}
