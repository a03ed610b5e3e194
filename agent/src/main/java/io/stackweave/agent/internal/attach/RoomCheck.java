package io.stackweave.agent.internal.attach;

import static io.stackweave.agent.internal.attach.CannotLoadException.START_WITH_AGENT;

import io.stackweave.agent.internal.control.LinuxProcess;
import io.stackweave.internal.host.room.HeapAccount;
import io.stackweave.internal.host.room.Needs;
import io.stackweave.internal.host.room.ProcessLimits;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Looks whether a JVM has room for the probe or the module, before anything is loaded into it. An
 * OutOfMemoryError cannot be taken back: it may hit any thread, and many JVMs are set to exit on
 * one. The needs and the account of the heap are those that the module goes by.
 */
final class RoomCheck {
  private static final long MB = 1 << 20;
  private static final long UNLIMITED = Long.MAX_VALUE;
  private static final Needs NEEDS = Needs.ATTACHING;
  private static final long THREADS = 8;
  private static final long SIGNALS = 16;

  /** A busy heap is at its fullest just before a collection, so one look may mislead. */
  private static final int HEAP_LOOKS = 4;

  private static final long LOOK_PAUSE_MILLIS = 100;

  /** Runs one of {@code jcmd}'s commands. Those used here run no Java code and pause no thread. */
  interface Jcmd {
    String run(String command) throws IOException;
  }

  private final long pid;

  RoomCheck(long pid) {
    this.pid = pid;
  }

  /** Comes first, since even the JVM's own attach listener takes a thread and descriptors. */
  void requireKernelLimits(LinuxProcess process, Needs needs) throws CannotLoadException {
    ProcessLimits limits = ProcessLimits.of(process.file(""));
    require(
        limits.spareDescriptors(needs.descriptors()),
        needs.descriptors(),
        1,
        "file descriptors",
        "Raise its limit, as in: prlimit --pid " + pid + " --nofile=65536");
    // The line reads "SigQ: 3/4096": so many are queued for its user, and so many may be.
    String status = process.optional("status");
    require(
        number(status, "SigQ:\\s+\\d+/").orElse(UNLIMITED) - number(status, "SigQ:\\s+").orElse(0),
        SIGNALS,
        1,
        "places for pending signals",
        "Raise its limit, as in: prlimit --pid " + pid + " --sigpending=65536");
    require(limits.spareThreads(), THREADS, 1, "threads", "Raise its container's limit on pids");
    require(
        limits.spareMemory(),
        needs.memoryBytes(),
        MB,
        "MB of its container's memory",
        "Raise that limit");
    require(
        limits.spareAddressSpace(),
        needs.addressBytes(),
        MB,
        "MB of address space",
        "Raise ulimit -v");
  }

  void requireJvmLimits(Jcmd jcmd) throws IOException, InterruptedException {
    Matcher version = Pattern.compile("(?m)^JDK (\\S+)").matcher(jcmd.run("VM.version"));
    if (version.find()) {
      ProcessCheck.requireRecent(pid, version.group(1));
    }
    String flags = jcmd.run("VM.flags");
    if (flags.contains("-XX:-EnableDynamicAgentLoading")) {
      throw new CannotLoadException(
          "Process " + pid + " refuses agents, by -XX:-EnableDynamicAgentLoading",
          "Leave that option out, or " + START_WITH_AGENT);
    }
    requireHeap(jcmd, flags);
    requireMetaspace(jcmd, flags);
  }

  private void requireHeap(Jcmd jcmd, String flags) throws IOException, InterruptedException {
    OptionalLong max = number(flags, "-XX:MaxHeapSize=");
    if (max.isEmpty()) {
      return;
    }
    HeapInfo info =
        new HeapInfo(max.getAsLong(), number(flags, "-XX:MaxNewSize=").orElse(max.getAsLong() / 3));
    long least = NEEDS.heapBytes() + HeapAccount.reserve(max.getAsLong());
    long needed = least;
    long most = 0;
    for (int look = 0; look < HEAP_LOOKS && most < needed; look++) {
      Thread.sleep(look == 0 ? 0 : LOOK_PAUSE_MILLIS);
      Optional<HeapAccount> known = info.account(jcmd.run("GC.heap_info"));
      if (known.isEmpty()) {
        return;
      }
      HeapAccount heap = known.get();
      needed = least + heap.headroom();
      long free =
          heap.dependsOnGarbage(needed)
              ? heap.free(info.lastCollection(jcmd.run("VM.info")))
              : heap.free();
      most = Math.max(most, free);
    }
    require(
        most,
        needed,
        MB,
        "MB of heap",
        "Raise -Xmx or, if much of the heap may be garbage, first run: jcmd " + pid + " GC.run");
  }

  private void requireMetaspace(Jcmd jcmd, String flags) throws IOException {
    OptionalLong max = number(flags, "-XX:MaxMetaspaceSize=");
    OptionalLong maxClasses = number(flags, "-XX:CompressedClassSpaceSize=");
    if (max.isEmpty() && maxClasses.isEmpty()) {
      return;
    }
    String report = jcmd.run("VM.metaspace basic scale=1");
    require(
        left(max, report, "Both"),
        NEEDS.metaspaceBytes(),
        MB,
        "MB of metaspace",
        "Raise -XX:MaxMetaspaceSize");
    require(
        left(maxClasses, report, "Class space"),
        NEEDS.classSpaceBytes(),
        MB,
        "MB of class space",
        "Raise -XX:CompressedClassSpaceSize");
  }

  private static long left(OptionalLong limit, String report, String row) {
    // Without compressed class pointers, the report has one row, with no name.
    String committed = " bytes reserved, +";
    OptionalLong used = number(report, " " + row + ": +\\d+" + committed);
    if (used.isEmpty() && row.equals("Both")) {
      used = number(report, committed);
    }
    return limit.isPresent() && used.isPresent() ? limit.getAsLong() - used.getAsLong() : UNLIMITED;
  }

  /** The number that follows a pattern. One with more digits stands for no limit. */
  private static OptionalLong number(String text, String before) {
    Matcher number = Pattern.compile(before + "(\\d{1,18})(?!\\d)").matcher(text);
    return number.find() ? OptionalLong.of(Long.parseLong(number.group(1))) : OptionalLong.empty();
  }

  private void require(long free, long needed, long unit, String what, String cure)
      throws CannotLoadException {
    if (free < needed) {
      throw new CannotLoadException(
          ("Process " + pid + " has only " + Math.max(0, free) / unit + " " + what + " free,")
              + (" and Stackweave needs " + needed / unit + " to work inside it"),
          cure);
    }
  }
}
