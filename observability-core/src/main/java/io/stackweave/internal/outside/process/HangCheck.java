package io.stackweave.internal.outside.process;

import io.stackweave.internal.threads.SystemCall;
import io.stackweave.internal.threads.TaskFiles;
import java.io.File;
import java.util.Arrays;
import java.util.Objects;

/**
 * Tells from {@code /proc} alone whether a JVM is stuck before a safepoint, so that nobody signals
 * it and then waits in vain. Its VM Thread otherwise works or waits on a futex, and takes short
 * naps only while it waits for other threads to stop.
 */
public final class HangCheck {
  /** The VM Thread is among the first, after the collector's. */
  private static final int MAX_THREADS = 512;

  private static final int LOOKS = 25;
  private static final long PAUSE_MILLIS = 20;

  private HangCheck() {}

  /** Takes half a second to say yes, and next to no time to say no. */
  public static boolean awaitsSafepoint(long pid) throws InterruptedException {
    TaskFiles files = TaskFiles.of(pid);
    int tid = vmThread(pid, files);
    int naps = 0;
    for (int look = 0; look < LOOKS; look++) {
      // Between its naps it runs. The file is empty if it is not there, or we may not trace.
      String line = files.read(tid, "syscall").orElse("");
      String call = files.systemCall(tid).map(SystemCall::name).orElse("");
      if (line.isEmpty() || (!call.isEmpty() && !call.endsWith("nanosleep"))) {
        return false;
      }
      naps += call.isEmpty() ? 0 : 1;
      Thread.sleep(PAUSE_MILLIS);
    }
    return naps > LOOKS / 4;
  }

  /** Its id, or 0. */
  private static int vmThread(long pid, TaskFiles files) {
    String[] names =
        Objects.requireNonNullElse(new File("/proc/" + pid + "/task").list(), new String[0]);
    for (String name : Arrays.copyOf(names, Math.min(names.length, MAX_THREADS))) {
      if (files.name(Integer.parseInt(name)).orElse("").equals("VM Thread")) {
        return Integer.parseInt(name);
      }
    }
    return 0;
  }
}
