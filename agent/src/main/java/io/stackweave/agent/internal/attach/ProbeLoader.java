package io.stackweave.agent.internal.attach;

import static io.stackweave.agent.internal.attach.CannotLoadException.START_WITH_AGENT;

import io.stackweave.Settings;
import io.stackweave.agent.internal.attach.AttachListener.NotLoadedException;
import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.internal.host.room.Needs;
import io.stackweave.internal.probe.NativeFiles;
import io.stackweave.internal.probe.SocketLink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Gets a link to the probe in a JVM. Only that native library is loaded there, and no class. */
public final class ProbeLoader {
  private static final int BUSY = 16;

  private final LinuxProcess process;
  private final String socket = ".stackweave-link." + GuestFolder.uniqueName();

  /** Makes a probe listen at a path in its JVM's file system. */
  public interface Opener {
    void listenAt(String path) throws IOException, InterruptedException;
  }

  public ProbeLoader(LinuxProcess process) {
    this.process = process;
  }

  /** For a JVM that has the module, which can do without the attach mechanism. */
  public SocketLink through(Opener module) throws IOException, InterruptedException {
    try (GuestFolder tmp = GuestFolder.open(process, "/tmp")) {
      module.listenAt(tmp.theirs(socket));
      return connect(tmp);
    }
  }

  /**
   * Has the JVM load the probe, and connects to it.
   *
   * @param settings whose {@code native-dir} is a path in that JVM's file system
   * @throws CannotLoadException if the process is a JVM, but the probe cannot or should not work in
   *     it
   */
  public SocketLink byAttaching(Settings settings) throws IOException {
    ProcessCheck.requireHotSpot(process);
    new RoomCheck(process.pid()).requireKernelLimits(process, Needs.PROBING);
    try (AttachListener listener = AttachListener.of(process)) {
      int error = load(listener, settings);
      if (error != 0) {
        throw new CannotLoadException(
            "The probe in process "
                + process.pid()
                + " cannot serve this command: "
                + (error == BUSY ? "it serves many others" : Libc.describe(error)),
            error == BUSY ? "End one of them" : "");
      }
      return connect(listener.tmp());
    }
  }

  private SocketLink connect(GuestFolder tmp) throws IOException {
    try {
      return SocketLink.over(tmp.connect(socket), process.pid());
    } catch (IllegalStateException e) {
      throw new CannotLoadException(String.valueOf(e.getMessage()).replaceFirst("\\.$", ""), "");
    }
  }

  private int load(AttachListener listener, Settings settings) throws IOException {
    String option = listener.tmp().theirs(socket);
    try {
      // The loader knows a probe by this name, whichever file it came from.
      return listener.load(NativeFiles.PROBE, true, option);
    } catch (NotLoadedException notThere) {
      requireAgentsAllowed(notThere);
    }
    if (process.hasProbe()) {
      throw new CannotLoadException(
          "Process " + process.pid() + " has loaded another version of Stackweave",
          "Use that version's command, or restart the JVM");
    }
    Optional<String> extracted = settings.text("native-dir");
    List<String> failures = new ArrayList<>();
    try {
      if (extracted.isPresent()) {
        return listener.load(extracted.get() + "/" + NativeFiles.PROBE, true, option);
      }
    } catch (NotLoadedException e) {
      failures.add(e.getMessage());
    }
    for (String path : foldersForCopy()) {
      try (GuestFolder folder = GuestFolder.open(process, path);
          GuestFile copy = folder.place(".so", NativeFiles.probe())) {
        return listener.load(copy.path(), true, option);
      } catch (CannotLoadException e) {
        throw e;
      } catch (IOException unusable) {
        failures.add(path + ": " + FailedStarts.describe(unusable));
      }
    }
    throw new CannotLoadException(
        "Process "
            + process.pid()
            + " could not load the probe from any folder ("
            + failures.get(0)
            + ")",
        "Run \"stackweave extract DIR\" for a folder of that JVM's that allows execution, and set"
            + " STACKWEAVE_NATIVE_DIR to it");
  }

  /** Any of them may be read-only, or forbid execution. */
  private Set<String> foldersForCopy() {
    Set<String> folders = new LinkedHashSet<>(List.of("/tmp"));
    LaunchOptions.of(process)
        .property("java.io.tmpdir")
        .filter(folder -> folder.startsWith("/"))
        .ifPresent(folders::add);
    folders.addAll(List.of("/var/tmp", "/dev/shm"));
    return folders;
  }

  private void requireAgentsAllowed(NotLoadedException failure) throws CannotLoadException {
    if (String.valueOf(failure.getMessage()).contains("EnableDynamicAgentLoading")) {
      throw new CannotLoadException(
          "Process " + process.pid() + " refuses agents, by -XX:-EnableDynamicAgentLoading",
          "Leave that option out, or " + START_WITH_AGENT);
    }
  }
}
