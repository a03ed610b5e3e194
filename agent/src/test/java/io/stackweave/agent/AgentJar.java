package io.stackweave.agent;

import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.nio.file.Path;

/** The packaged jar, and programs to put it in. They see none of the tests' libraries. */
public final class AgentJar {
  private AgentJar() {}

  public static Path path() {
    return Oracles.projectRoot().resolve("agent/target/stackweave-agent.jar");
  }

  static Path testClasses() {
    return path().resolveSibling("test-classes");
  }

  static String flag(String options) {
    return "-javaagent:" + path() + "=" + options;
  }

  static Command host(Jdk jdk, Class<?> main, Object... jvmFlags) {
    return jdk.java(Jmx.ON_LOOPBACK, "-cp", testClasses()).with(jvmFlags).with(main.getName());
  }

  /** Starts a host, and waits until its main has done its part. */
  public static Child ready(Command host) {
    Child child = host.start();
    try {
      child.awaitOutput("ready");
      return child;
    } catch (AssertionError e) {
      child.close();
      throw e;
    }
  }

  static Command commandLine(Object... arguments) {
    return Jdk.JDK17.java("-XX:TieredStopAtLevel=1", "-jar", path()).with(arguments);
  }
}
