package io.stackweave.agent.internal.cli;

import io.stackweave.agent.internal.control.Connection;
import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.agent.internal.control.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The JVM that a command is aimed at. */
final class Target {
  private static final int PATIENCE_SECONDS = 60;

  @Parameters(index = "0", paramLabel = "PID", description = "A JVM's process id; see list.")
  private long pid;

  @Option(
      names = "--settings",
      paramLabel = "NAME=VALUE,...",
      order = 100,
      description = "Agent options, for a JVM in which Stackweave is not running yet.")
  private String settings = "";

  long pid() {
    return pid;
  }

  byte[] ask(Path jar, Request request)
      throws IOException, InterruptedException, ExecutionException {
    try (Connection connection = connect(jar)) {
      return await(connection.ask(request));
    }
  }

  /** Loads the agent first, unless it is listening already. */
  Connection connect(Path jar) throws IOException, InterruptedException {
    LinuxProcess process = new LinuxProcess(pid);
    if (!process.exists()) {
      throw new IOException("There is no process " + pid + "; the list command shows the JVMs");
    }
    if (!process.isAccessible()) {
      throw new IOException("Process " + pid + " is another user's; run as that user or as root");
    }
    Optional<Connection> connection = Connection.to(process);
    if (connection.isPresent() && settings.isBlank()) {
      return connection.get();
    }
    if (connection.isPresent()) {
      connection.get().close();
    }
    if (ModuleLayer.boot().findModule("jdk.attach").isEmpty()) {
      throw new IOException(
          "This Java has no jdk.attach module. Run the command with a JDK, or start the"
              + " application with -javaagent:stackweave-agent.jar=command-socket");
    }
    Attacher.loadAgent(process, jar, settings);
    return awaitAgent(process);
  }

  byte[] await(CompletableFuture<byte[]> reply)
      throws IOException, InterruptedException, ExecutionException {
    try {
      return reply.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      throw new IOException(
          "Process "
              + pid
              + " did not answer in "
              + PATIENCE_SECONDS
              + " s; it may be stopped, or stuck at a safepoint",
          e);
    }
  }

  private Connection awaitAgent(LinuxProcess process) throws IOException, InterruptedException {
    long start = System.nanoTime();
    while (System.nanoTime() - start < TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
      if (!process.exists()) {
        throw new IOException("Process " + pid + " has ended");
      }
      Optional<Connection> connection = Connection.to(process);
      if (connection.isPresent()) {
        return connection.get();
      }
      Thread.sleep(20);
    }
    throw new IOException(
        "The agent in process "
            + pid
            + " did not open its socket; that JVM's standard error, or Status in its"
            + " stackweave:type=Profiler MBean, says why");
  }
}
