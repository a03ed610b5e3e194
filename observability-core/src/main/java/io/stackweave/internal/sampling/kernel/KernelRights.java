package io.stackweave.internal.sampling.kernel;

import io.stackweave.Event;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells why the kernel refuses something, and what would help. It only reads its settings. */
final class KernelRights {
  static final int EPERM = 1, ENOENT = 2, ESRCH = 3, ENOMEM = 12, EACCES = 13, ENODEV = 19;
  static final int ENOSYS = 38, EOPNOTSUPP = 95;

  private static final Pattern RELEASE = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})");

  private KernelRights() {}

  static boolean isAtLeast(int major, int minor) {
    Matcher release = RELEASE.matcher(System.getProperty("os.version", ""));
    return release.lookingAt()
        && Integer.parseInt(release.group(1)) * 10_000 + Integer.parseInt(release.group(2))
            >= major * 10_000 + minor;
  }

  /** For a counter that {@code perf_event_open} has refused. */
  static String refusal(Event event, boolean needsKernel, int errno) {
    String what = event == Event.CPU ? "Kernel frames" : "The samples of " + event;
    return switch (errno) {
      case EACCES ->
          what
              + " need CAP_PERFMON, since kernel.perf_event_paranoid is "
              + setting("perf_event_paranoid")
              + "; with `sysctl kernel.perf_event_paranoid="
              + (needsKernel ? 1 : 2)
              + "` the JVM's own user needs none. Another user needs CAP_SYS_PTRACE too. "
              + cure("PERFMON");
      case EPERM, ENOSYS -> filtered(what);
      case ENOENT, ENODEV, EOPNOTSUPP ->
          "This machine has no counter for "
              + event
              + ", as most virtual machines have none. Use the event cpu instead.";
      default -> what + " cannot be had: perf_event_open fails with errno " + errno + ".";
    };
  }

  static String filtered(String what) {
    return what
        + " need the system call perf_event_open, which a seccomp filter denies or the kernel"
        + " lacks. A container's default filter allows it with CAP_PERFMON, and systemd's with"
        + " SystemCallFilter=perf_event_open. "
        + cure("PERFMON");
  }

  static String hiddenSymbols() {
    return "Kernel frames cannot be named: /proc/kallsyms hides its addresses, since"
        + " kernel.kptr_restrict is "
        + setting("kptr_restrict")
        + ". At 2 it hides them from everybody, so set `sysctl kernel.kptr_restrict=1`. At 1 or 0"
        + " it shows them with CAP_SYSLOG. "
        + cure("SYSLOG");
  }

  static String cure(String capability) {
    return "In a shell, run the stackweave command with sudo: the JVM itself then needs no right."
        + " In Docker, add --cap-add "
        + capability
        + ". In Kubernetes, add "
        + capability
        + " to securityContext.capabilities.add, or use kubectl debug --profile=sysadmin.";
  }

  private static String setting(String name) {
    try (InputStream in = new FileInputStream("/proc/sys/kernel/" + name)) {
      return new String(in.readNBytes(16), StandardCharsets.ISO_8859_1).strip();
    } catch (IOException hidden) {
      return "not readable";
    }
  }
}
