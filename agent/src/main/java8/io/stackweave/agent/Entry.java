package io.stackweave.agent;

import java.lang.instrument.Instrumentation;

/**
 * The jar's entry points. This one class is compiled for Java 8, because a JVM that cannot load an
 * agent's class refuses to start the application.
 */
public final class Entry {
  private Entry() {}

  public static void premain(String options, Instrumentation instrumentation) {
    try {
      Agent.premain(options == null ? "" : options, instrumentation);
    } catch (Throwable failure) {
      explain(failure);
    }
  }

  public static void agentmain(String options) {
    try {
      Agent.attach(options == null ? "" : options);
    } catch (Throwable failure) {
      System.setProperty(Agent.FAILURE, failure.toString());
      explain(failure);
    }
  }

  public static void main(String[] arguments) throws Exception {
    try {
      Agent.runCommandLine(arguments);
    } catch (UnsupportedClassVersionError failure) {
      explain(failure);
      System.exit(1);
    }
  }

  private static void explain(Throwable failure) {
    System.err.println(
        failure instanceof UnsupportedClassVersionError
            ? "Stackweave needs Java 17 or later; this is " + System.getProperty("java.version")
            : "Stackweave did not start: " + failure);
  }
}
