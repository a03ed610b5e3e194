package io.stackweave.internal.outside.process;

import io.stackweave.internal.outside.access.Activity;
import io.stackweave.internal.threads.TaskFiles;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thread's counters. Their file stays open, since a profile reads it at every tick. */
final class Task {
  private final int pid;
  private final int tid;
  private final byte[] line = new byte[80];
  private @Nullable RandomAccessFile counters;
  private int ownTid;

  Task(int pid, int tid) {
    this.pid = pid;
    this.tid = tid;
  }

  int ownTid() {
    if (ownTid == 0) {
      List<String> ids = Status.of(pid, tid).words("NSpid");
      ownTid = ids.isEmpty() ? tid : Integer.parseInt(ids.get(ids.size() - 1));
    }
    return ownTid;
  }

  /** Null if the thread has ended. */
  @Nullable Activity activity() {
    try {
      if (counters == null) {
        counters = new RandomAccessFile("/proc/" + pid + "/task/" + tid + "/schedstat", "r");
      }
      counters.seek(0);
      // The time on a core, the time spent waiting for one, and the number of turns.
      int length = Math.max(0, counters.read(line) - 1);
      String[] words = new String(line, 0, length, StandardCharsets.ISO_8859_1).split(" ", -1);
      if (words.length == 3 && !words[2].equals("0")) {
        return new Activity(Long.parseLong(words[0]), Long.parseLong(words[2]));
      }
    } catch (IOException endedOrNotKept) {
      close();
    }
    return fromStatus();
  }

  void close() {
    try {
      if (counters != null) {
        counters.close();
      }
    } catch (IOException ignored) {
      // Nothing was written, so nothing is lost.
    }
    counters = null;
  }

  /** For a kernel that keeps no scheduler statistics. It is slower, and counts time in ticks. */
  private @Nullable Activity fromStatus() {
    Status status = Status.of(pid, tid);
    return status.isAlive()
        ? new Activity(
            TaskFiles.of(pid).cpuNanos(tid),
            status.number("voluntary_ctxt_switches") + status.number("nonvoluntary_ctxt_switches"))
        : null;
  }
}
