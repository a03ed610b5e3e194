package io.stackweave.agent.internal.attach;

import static io.stackweave.agent.internal.attach.CannotLoadException.START_WITH_AGENT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.agent.Agent;
import io.stackweave.agent.internal.attach.AttachListener.NotLoadedException;
import io.stackweave.agent.internal.control.Connection;
import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.internal.host.room.Needs;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Properties;

/** Loads the whole module into a JVM, as a Java agent. */
public final class ModuleLoader {
  /** HotSpot takes 1,024 bytes for the jar's path and the options together. */
  private static final int MAX_OPTION_BYTES = 700;

  private static final int MAX_PATH_BYTES = 300;

  private final LinuxProcess process;
  private final Path jar;

  public ModuleLoader(LinuxProcess process, Path jar) {
    this.process = process;
    this.jar = jar.toAbsolutePath();
  }

  /**
   * Loads it, and connects to it.
   *
   * @throws CannotLoadException if the process is a JVM, but the module cannot or should not work
   *     in it
   */
  public Connection load(String options) throws IOException, InterruptedException {
    if (options.getBytes(UTF_8).length > MAX_OPTION_BYTES) {
      throw new IllegalArgumentException(
          "--settings is too long to attach with; allowed: up to " + MAX_OPTION_BYTES + " bytes");
    }
    ProcessCheck.requireHotSpot(process);
    ProcessCheck.requireRuntimeForModule(process);
    RoomCheck room = new RoomCheck(process.pid());
    room.requireKernelLimits(process, Needs.ATTACHING);
    try (AttachListener listener = AttachListener.of(process)) {
      room.requireJvmLimits(listener::jcmd);
      if (canLoadInPlace()) {
        return loadAndConnect(listener, jar.toString(), options);
      }
      try (GuestFile copy = copyInto(listener.tmp())) {
        return loadAndConnect(listener, copy.path(), options);
      }
    }
  }

  /** The agent has opened its socket, or failed to, by the time that it is loaded. */
  private Connection loadAndConnect(AttachListener listener, String path, String options)
      throws IOException {
    try {
      int error = listener.load("instrument", false, path + "=" + Agent.BY_COMMAND + options);
      if (error != 0) {
        throw new CannotLoadException(
            "Process " + process.pid() + " could not start the agent (error " + error + ")",
            "That JVM's standard error may say more");
      }
    } catch (NotLoadedException noLibrary) {
      throw FailedStarts.missingModule(process.pid(), "java.instrument");
    }
    Optional<Connection> connection = Connection.to(process);
    if (connection.isPresent()) {
      return connection.get();
    }
    Properties properties = new Properties();
    properties.load(new StringReader(listener.execute("properties")));
    throw FailedStarts.explain(
        process.pid(),
        properties.getProperty(
            Agent.FAILURE,
            "it opened no socket, as happens when the JVM is exiting or has loaded another version"
                + " of Stackweave"));
  }

  /** A JVM in a container, or another user's, gets a copy, which it keeps open. */
  private GuestFile copyInto(GuestFolder tmp) throws CannotLoadException {
    try {
      return tmp.place(".jar", Files.readAllBytes(jar));
    } catch (IOException e) {
      throw new CannotLoadException(
          "Cannot copy the agent into the /tmp of process "
              + process.pid()
              + ": "
              + FailedStarts.describe(e),
          "Give the JVM a /tmp that is a writable folder, or " + START_WITH_AGENT);
    }
  }

  private boolean canLoadInPlace() throws IOException {
    Path there = process.resolve(jar.toString());
    // The JVM cuts the path from the options at the first equals sign.
    return !jar.toString().contains("=")
        && jar.toString().getBytes(UTF_8).length <= MAX_PATH_BYTES
        && process.uid() == LinuxProcess.self().uid()
        && Files.exists(there)
        && Files.isSameFile(there, jar);
  }
}
