package io.stackweave.agent.internal.attach;

import static io.stackweave.agent.internal.attach.CannotLoadException.START_WITH_AGENT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.tools.attach.AgentInitializationException;
import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import com.sun.tools.attach.VirtualMachineDescriptor;
import io.stackweave.agent.Agent;
import io.stackweave.agent.internal.control.Connection;
import io.stackweave.agent.internal.control.LinuxProcess;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;

/** All use of the {@code jdk.attach} module, which a JRE lacks. */
public final class Attacher {
  /** HotSpot takes 1,024 bytes for the jar's path and the options together. */
  private static final int MAX_OPTION_BYTES = 700;

  private static final int MAX_PATH_BYTES = 300;

  private final LinuxProcess process;

  private Attacher(LinuxProcess process) {
    this.process = process;
  }

  /** The main class and arguments of each JVM that publishes its counters, by process id. */
  public static Map<String, String> commands() {
    return VirtualMachine.list().stream()
        .collect(
            Collectors.toMap(
                VirtualMachineDescriptor::id,
                VirtualMachineDescriptor::displayName,
                (first, second) -> first));
  }

  /**
   * Loads the agent, and connects to it.
   *
   * @throws CannotLoadException if the process is a JVM, but the agent cannot or should not work in
   *     it
   */
  public static Connection load(LinuxProcess process, Path jar, String options)
      throws IOException, InterruptedException {
    if (options.getBytes(UTF_8).length > MAX_OPTION_BYTES) {
      throw new IllegalArgumentException(
          "--settings is too long to attach with; allowed: up to " + MAX_OPTION_BYTES + " bytes");
    }
    Optional<JavaHome> home = JavaHome.of(process, process.libraries());
    if (home.isEmpty() && !commands().containsKey(Long.toString(process.pid()))) {
      throw new IOException(
          "Process " + process.pid() + " is not a JVM; the list command shows the JVMs");
    }
    ProcessCheck.requireAttachable(process, home);
    return new Attacher(process).lookAndLoad(jar.toAbsolutePath(), Agent.BY_COMMAND + options);
  }

  private Connection lookAndLoad(Path jar, String options)
      throws IOException, InterruptedException {
    RoomCheck room = new RoomCheck(process.pid());
    room.requireKernelLimits(process);
    VirtualMachine vm = inTime(() -> VirtualMachine.attach(Long.toString(process.pid())));
    try {
      inTime(
          () -> {
            room.requireJvmLimits(command -> jcmd(vm, command));
            JitAdvice.give(process, command -> jcmd(vm, command), options);
            return vm;
          });
      if (canLoadInPlace(jar)) {
        return inTime(() -> loadAndConnect(vm, jar.toString(), options));
      }
      try (GuestFile copy = copy(jar)) {
        return inTime(() -> loadAndConnect(vm, copy.path(), options));
      }
    } finally {
      vm.detach();
    }
  }

  /** The agent has opened its socket, or failed to, by the time that it is loaded. */
  private Connection loadAndConnect(VirtualMachine vm, String jar, String options)
      throws IOException, AgentLoadException, AgentInitializationException {
    vm.loadAgent(jar, options);
    Optional<Connection> connection = Connection.to(process);
    if (connection.isPresent()) {
      return connection.get();
    }
    throw FailedStarts.explain(
        process.pid(),
        vm.getSystemProperties()
            .getProperty(
                Agent.FAILURE,
                "it opened no socket, as happens when the JVM is exiting or has loaded another"
                    + " version of Stackweave"));
  }

  /** A JVM in a container, or another user's, gets a copy, which it keeps open. */
  private GuestFile copy(Path jar) throws CannotLoadException {
    try {
      return GuestFile.into(process.resolve("/"), ".jar", out -> Files.copy(jar, out));
    } catch (IOException e) {
      throw new CannotLoadException(
          "Cannot copy the agent into the /tmp of process " + process.pid() + ": " + e,
          "Give the JVM a /tmp that is a writable folder, or " + START_WITH_AGENT);
    }
  }

  private boolean canLoadInPlace(Path jar) throws IOException {
    Path there = process.resolve(jar.toString());
    // The JVM cuts the path from the options at the first equals sign.
    return !jar.toString().contains("=")
        && jar.toString().getBytes(UTF_8).length <= MAX_PATH_BYTES
        && process.uid() == LinuxProcess.self().uid()
        && Files.exists(there)
        && Files.isSameFile(there, jar);
  }

  /** The attach mechanism waits for ever for a JVM that is stuck in a pause. */
  private <T> T inTime(Callable<T> step) throws IOException, InterruptedException {
    FutureTask<T> task = new FutureTask<>(step);
    Thread thread = new Thread(task, "stackweave-attach");
    thread.setDaemon(true);
    thread.start();
    try {
      return Patience.await(process.pid(), task);
    } catch (ExecutionException e) {
      throw explained(e);
    }
  }

  private IOException explained(ExecutionException wrapped) {
    Throwable failure = wrapped.getCause();
    if (!process.exists()) {
      return new IOException("Process " + process.pid() + " has ended", failure);
    }
    if (failure instanceof CannotLoadException known) {
      return known;
    }
    String message = failure == null ? "" : String.valueOf(failure.getMessage()).strip();
    if (message.contains("instrument")) {
      return FailedStarts.missingModule(process.pid(), "java.instrument");
    }
    return new CannotLoadException(
        "Cannot attach to process " + process.pid() + ": " + message,
        failure instanceof AttachNotSupportedException
            ? "Where attaching is turned off, " + START_WITH_AGENT
            : "That JVM's standard error may say more");
  }

  /** The JDK's API has no way to this but its own class, which the jar's manifest exports. */
  private static String jcmd(VirtualMachine vm, String command) throws IOException {
    try (InputStream report =
        (InputStream) vm.getClass().getMethod("executeJCmd", String.class).invoke(vm, command)) {
      // JDK 17's stream garbles a read at an offset, which readAllBytes does in a long report.
      ByteArrayOutputStream text = new ByteArrayOutputStream();
      report.transferTo(text);
      return text.toString(UTF_8);
    } catch (InvocationTargetException e) {
      throw new IOException(command + " failed: " + e.getCause(), e);
    } catch (ReflectiveOperationException e) {
      throw new IOException("run the command with java -jar, on a HotSpot JDK (" + e + ")", e);
    }
  }
}
