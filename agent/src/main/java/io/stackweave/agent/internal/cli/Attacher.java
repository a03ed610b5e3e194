package io.stackweave.agent.internal.cli;

import com.sun.tools.attach.AgentInitializationException;
import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import com.sun.tools.attach.VirtualMachineDescriptor;
import io.stackweave.agent.internal.control.LinuxProcess;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.stream.Collectors;

/** All use of the {@code jdk.attach} module, which a JRE lacks. */
final class Attacher {
  private static final int OLDEST_JAVA = 17;

  /** HotSpot takes 1,024 bytes for the jar's path and the options together. */
  private static final int MAX_OPTION_BYTES = 700;

  private static final int MAX_PATH_BYTES = 300;

  private Attacher() {}

  /** The main class and arguments of each JVM that publishes its counters, by process id. */
  static Map<String, String> commands() {
    return VirtualMachine.list().stream()
        .collect(
            Collectors.toMap(
                VirtualMachineDescriptor::id,
                VirtualMachineDescriptor::displayName,
                (first, second) -> first));
  }

  static void loadAgent(LinuxProcess process, Path jar, String options) throws IOException {
    String pid = Long.toString(process.pid());
    if (options.getBytes(StandardCharsets.UTF_8).length > MAX_OPTION_BYTES) {
      throw new IllegalArgumentException(
          "--settings is too long to attach with; allowed: up to " + MAX_OPTION_BYTES + " bytes");
    }
    if (ListCommand.libjvm(process.libraries()).isEmpty() && !commands().containsKey(pid)) {
      throw new IOException("Process " + pid + " is not a JVM; the list command shows the JVMs");
    }
    if (!process.survivesAttach()) {
      throw new IOException(
          "Process " + pid + " is still starting or has attach turned off; try again later");
    }
    try {
      VirtualMachine vm = VirtualMachine.attach(pid);
      try {
        String version = vm.getSystemProperties().getProperty("java.specification.version", "0");
        if (Double.parseDouble(version) < OLDEST_JAVA) {
          throw new IOException(
              "Process " + pid + " runs Java " + version + "; Stackweave needs 17 or later");
        }
        load(vm, process, jar.toAbsolutePath(), options);
      } finally {
        vm.detach();
      }
    } catch (AttachNotSupportedException | AgentLoadException | AgentInitializationException e) {
      throw new IOException(
          "Cannot attach to process "
              + pid
              + ": "
              + e.getMessage()
              + "\nWhere attaching is turned off, start the JVM with"
              + " -javaagent:stackweave-agent.jar=command-socket",
          e);
    }
  }

  /** A JVM in a container, or another user's, gets a copy, which it keeps open. */
  private static void load(VirtualMachine vm, LinuxProcess process, Path jar, String options)
      throws IOException, AgentLoadException, AgentInitializationException {
    if (canLoadInPlace(process, jar)) {
      vm.loadAgent(jar.toString(), options);
      return;
    }
    Path copy = Files.createTempFile(process.resolve("/tmp"), "stackweave-agent-", ".jar");
    try {
      try (OutputStream out = Files.newOutputStream(copy)) {
        Files.copy(jar, out);
      }
      Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-r--r--"));
      vm.loadAgent("/tmp/" + copy.getFileName(), options);
    } finally {
      Files.delete(copy);
    }
  }

  private static boolean canLoadInPlace(LinuxProcess process, Path jar) throws IOException {
    Path there = process.resolve(jar.toString());
    // The JVM cuts the path from the options at the first equals sign.
    return !jar.toString().contains("=")
        && jar.toString().getBytes(StandardCharsets.UTF_8).length <= MAX_PATH_BYTES
        && process.uid() == new LinuxProcess(ProcessHandle.current().pid()).uid()
        && Files.exists(there)
        && Files.isSameFile(there, jar);
  }
}
