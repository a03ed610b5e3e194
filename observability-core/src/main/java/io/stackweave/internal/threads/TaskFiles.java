package io.stackweave.internal.threads;

import io.stackweave.internal.arch.all.Architectures;
import io.stackweave.internal.target.MapsFile;
import io.stackweave.internal.target.ProcFolder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Reads a process's folder in {@code /proc}. A thread may end at any moment, so every answer may be
 * absent.
 */
public final class TaskFiles {
  public static final TaskFiles OWN = new TaskFiles(ProcFolder.OWN);

  /** For a dead process: there is never a process 0. */
  public static final TaskFiles NONE = of(0);

  private static final int ARGUMENTS = 6;
  private static final int MINOR_FAULTS = 7, USER_TIME = 11, SYSTEM_TIME = 12, THREAD_COUNT = 17;
  private static final long TICK_NANOS = 10_000_000;

  final ProcFolder folder;

  public TaskFiles(ProcFolder folder) {
    this.folder = folder;
  }

  public static TaskFiles of(long pid) {
    return new TaskFiles(ProcFolder.at("/proc/" + pid + "/"));
  }

  /** The lines of the maps file that bear on modules. */
  public List<String> maps() {
    return MapsFile.read(folder);
  }

  /** The kernel's name for a live thread. It keeps 15 bytes, so the JIT's threads are mended. */
  public Optional<String> name(int tid) {
    return read(tid, "comm")
        .map(line -> line.endsWith("\n") ? line.substring(0, line.length() - 1) : line)
        .map(comm -> comm.endsWith(" CompilerThre") ? comm + "ad" : comm);
  }

  /** The letter that ps shows, such as R for a thread that runs; a question mark if it is gone. */
  public char state(int tid) {
    String stat = afterName(read(tid, "stat"));
    return stat.isEmpty() ? '?' : stat.charAt(0);
  }

  /** Empty if the thread has woken. */
  String blockedState(int tid) {
    return switch (state(tid)) {
      case 'S' -> "sleeping";
      case 'D' -> "disk sleep";
      case 'T', 't' -> "stopped";
      default -> "";
    };
  }

  /** A thread's CPU time, in steps of 10 ms; -1 if it is gone. */
  public long cpuNanos(int tid) {
    return cpuNanos(read(tid, "stat"));
  }

  /** Likewise of the whole process, with its threads that have ended. */
  public long cpuNanos() {
    return cpuNanos(read("stat"));
  }

  /** How often a thread has touched a page that it then got from memory; -1 if it is gone. */
  public long minorFaults(int tid) {
    return field(read(tid, "stat"), MINOR_FAULTS).orElse(-1);
  }

  /** Likewise of the whole process, with its threads that have ended. */
  public long minorFaults() {
    return field(read("stat"), MINOR_FAULTS).orElse(-1);
  }

  public OptionalLong threadCount() {
    return field(read("stat"), THREAD_COUNT);
  }

  /** The call that a thread sleeps in. */
  public Optional<SystemCall> systemCall(int tid) {
    return blockedAt(tid).filter(call -> call.number() >= 0);
  }

  /** Where a thread stands that does not run. It may be in no call, as in a page fault. */
  public Optional<SystemCall> blockedAt(int tid) {
    String[] words = read(tid, "syscall").orElse("").strip().split(" ", -1);
    if (words.length != ARGUMENTS + 3 && words.length != 3) {
      return Optional.empty();
    }
    long[] arguments = new long[ARGUMENTS];
    for (int i = 0; i < words.length - 3; i++) {
      arguments[i] = hex(words[1 + i]);
    }
    return Optional.of(
        new SystemCall(
            Architectures.ofThisProcess(),
            Integer.parseInt(words[0]),
            arguments,
            hex(words[words.length - 2]),
            hex(words[words.length - 1])));
  }

  /** A new reader of where its threads sleep in the kernel. */
  public KernelStacks kernelStacks() {
    return new KernelStacks(
        tid -> {
          try (InputStream in = folder.open("task/" + tid + "/stack")) {
            return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
          }
        });
  }

  public Optional<String> read(int tid, String file) {
    return read("task/" + tid + "/" + file);
  }

  private Optional<String> read(String name) {
    try (InputStream in = folder.open(name)) {
      return Optional.of(new String(in.readNBytes(1024), StandardCharsets.UTF_8));
    } catch (IOException ended) {
      return Optional.empty();
    }
  }

  private static OptionalLong field(Optional<String> stat, int index) {
    String[] words = afterName(stat).split(" ", -1);
    return words.length <= index
        ? OptionalLong.empty()
        : OptionalLong.of(Long.parseLong(words[index]));
  }

  private static long cpuNanos(Optional<String> stat) {
    String[] words = afterName(stat).split(" ", -1);
    return words.length <= SYSTEM_TIME
        ? -1
        : TICK_NANOS * (Long.parseLong(words[USER_TIME]) + Long.parseLong(words[SYSTEM_TIME]));
  }

  /** A name may hold any character, but nothing after it is a parenthesis. */
  private static String afterName(Optional<String> stat) {
    int at = stat.orElse("").lastIndexOf(") ");
    return at < 0 ? "" : stat.orElseThrow().substring(at + 2);
  }

  private static long hex(String word) {
    return Long.parseUnsignedLong(word.substring("0x".length()), 16);
  }
}
