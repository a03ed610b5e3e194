package io.stackweave.internal.outside.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Tells why the kernel does not let us trace a process, and what to do about it. */
final class Refusal {
  private static final long CAP_SYS_PTRACE = 1L << 19;
  private static final int YAMA_OFF_FOR_ALL = 3;
  private static final String IN_CONTAINERS =
      """

        Docker:      docker exec --privileged --user root CONTAINER ..., or start the container \
      with --cap-add SYS_PTRACE
        Kubernetes:  kubectl debug POD -it --target CONTAINER --profile general --image IMAGE, or \
      add SYS_PTRACE to securityContext.capabilities\
      """;

  private Refusal() {}

  static String of(long pid, Status theirs) {
    long tracer = theirs.number("TracerPid");
    String tracerName = tracer == 0 ? "" : String.join(" ", Status.of(tracer).words("Name"));
    return explain(pid, Status.of(ProcessHandle.current().pid()), theirs, yamaScope(), tracerName);
  }

  static String explain(long pid, Status ours, Status theirs, int yamaScope, String tracerName) {
    String start = "Cannot trace process " + pid + ": ";
    long tracer = theirs.number("TracerPid");
    boolean capable = (ours.mask("CapEff") & CAP_SYS_PTRACE) != 0;
    long user = ours.number("Uid");
    if (yamaScope == YAMA_OFF_FOR_ALL) {
      return start
          + "Yama forbids it to everyone until the machine restarts (kernel.yama.ptrace_scope is"
          + " 3). That holds in Docker and Kubernetes too. Start the JVM with"
          + " -javaagent:stackweave-agent.jar=command-socket, which needs no tracing.";
    }
    if (!capable && user != 0 && !(isOnly(ours, theirs, "Uid") && isOnly(ours, theirs, "Gid"))) {
      return start
          + ("it runs as user " + theirs.number("Uid") + " and group " + theirs.number("Gid"))
          + (", and this command as user " + user + " and group " + ours.number("Gid") + ".")
          + cure("run the command as that user, or with sudo");
    }
    if (!capable && yamaScope > 0) {
      return start
          + "Yama allows it only with the capability SYS_PTRACE (kernel.yama.ptrace_scope is "
          + (yamaScope + ").")
          + cure("run the command with sudo, or first: sudo sysctl kernel.yama.ptrace_scope=0");
    }
    if (tracer != 0) {
      return start
          + ("another tracer has it, " + tracerName + " with id " + tracer + ", and a thread can")
          + " have only one. Detach or end that one, in the shell or container where it runs.";
    }
    if (!capable) {
      return start
          + "this command lacks the capability SYS_PTRACE, which it needs for a process of another"
          + " user, one with more privileges, or in a sandbox."
          + cure("run the command with sudo");
    }
    return start
        + "a sandbox forbids it, such as seccomp, AppArmor or SELinux, or the process belongs to an"
        + " outer user namespace."
        + cure("run the command on the host, outside the sandbox");
  }

  /** Whether the process's real, effective and saved ids are all our real one. */
  private static boolean isOnly(Status ours, Status theirs, String field) {
    List<String> ids = theirs.words(field);
    return ids.stream().limit(3).allMatch(id -> Long.parseLong(id) == ours.number(field));
  }

  private static String cure(String inAShell) {
    return "\n  In a shell:  " + inAShell + IN_CONTAINERS;
  }

  private static int yamaScope() {
    try {
      return Integer.parseInt(
          Files.readAllLines(Path.of("/proc/sys/kernel/yama/ptrace_scope")).get(0));
    } catch (IOException noYama) {
      return 0;
    }
  }
}
