package io.stackweave.agent.internal.attach;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.util.Locale;
import java.util.Objects;

/** Finds the cure for what the agent threw as it started. A JVM in trouble only names the cause. */
public final class FailedStarts {
  private FailedStarts() {}

  public static CannotLoadException explain(long pid, String cause) {
    String text = cause.toLowerCase(Locale.ROOT).replace('/', '.');
    if (text.contains("noclassdeffounderror") && text.contains(".management.")) {
      return missingModule(pid, "java.management");
    }
    String reason =
        "Stackweave cannot work inside process "
            + pid
            + ": "
            + cause.strip().replaceFirst("^(Off\\.|Not available:) ", "");
    String cure = cure(text);
    return new CannotLoadException(reason.replaceFirst("\\.$", ""), cure);
  }

  /** A file's exception names it by a path that means nothing to the user. */
  static String describe(IOException failure) {
    if (failure instanceof FileSystemException file) {
      String reason =
          failure instanceof AccessDeniedException ? "Permission denied" : file.getReason();
      return Objects.requireNonNullElse(reason, failure.getClass().getSimpleName());
    }
    return String.valueOf(failure.getMessage());
  }

  static CannotLoadException missingModule(long pid, String module) {
    return new CannotLoadException(
        "The Java runtime of process " + pid + " lacks the module " + module,
        "Stackweave needs java.instrument and java.management: give both to --add-modules, of"
            + " jlink if it made that runtime and otherwise of java");
  }

  private static String cure(String cause) {
    if (cause.contains("direct buffer memory")) {
      return "It needs 1 MB of direct memory; raise -XX:MaxDirectMemorySize";
    }
    if (cause.contains("metaspace") || cause.contains("compressed class space")) {
      return "Raise -XX:MaxMetaspaceSize or -XX:CompressedClassSpaceSize";
    }
    if (cause.contains("heap space") || cause.contains("gc overhead")) {
      return "Raise -Xmx";
    }
    if (cause.contains("native thread")) {
      return "Raise the limit on threads: ulimit -u, or the container's limit on pids";
    }
    if (cause.contains("too many open files")) {
      return "Raise the limit on open files: ulimit -n, or prlimit --nofile for a running process";
    }
    if (cause.contains(".tmp..stackweave-")) {
      return "Give the JVM a /tmp that it can write to; in Kubernetes, mount an emptyDir there";
    }
    if (cause.contains("accesscontrolexception")) {
      return "Grant stackweave-agent.jar all permissions in the JVM's security policy";
    }
    return "";
  }
}
