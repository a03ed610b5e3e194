package io.stackweave.agent.internal.attach;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * How long to wait for a sign of life from a JVM. One that is stuck should be read from outside
 * soon, but one that only waits for a core is what people most often profile.
 */
public final class Patience {
  private static final int ON_A_QUIET_MACHINE_SECONDS = 5;
  private static final int LONGEST_SECONDS = 60;

  private Patience() {}

  public static <T> T await(long pid, Future<T> answer)
      throws CannotLoadException, ExecutionException, InterruptedException {
    int quietSeconds = 0;
    int seconds = 0;
    for (; quietSeconds < ON_A_QUIET_MACHINE_SECONDS && seconds < LONGEST_SECONDS; seconds++) {
      try {
        return answer.get(1, TimeUnit.SECONDS);
      } catch (TimeoutException notYet) {
        quietSeconds += machineIsCrowded() ? 0 : 1;
      }
    }
    throw new CannotLoadException(
        "Process " + pid + " did not answer in " + seconds + " s",
        "If it is only in a long pause, try again");
  }

  /** The fourth field of loadavg counts the threads that can run now, before a slash. */
  private static boolean machineIsCrowded() {
    try {
      String runnable = Files.readString(Path.of("/proc/loadavg")).split("[ /]", -1)[3];
      return Integer.parseInt(runnable) > 4 * Runtime.getRuntime().availableProcessors();
    } catch (IOException | RuntimeException notTold) {
      return false;
    }
  }
}
