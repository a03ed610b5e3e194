package io.stackweave.internal.outside.access;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.threads.SystemCall;
import io.stackweave.internal.threads.TaskFiles;
import io.stackweave.walker.ProcessMemory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A way into a process that is not ours. All that it gives is untrusted. Memory, maps and files are
 * for any thread; all else is for one thread at a time.
 */
public interface Access extends AutoCloseable {
  /** For messages, as in {@code Process 1234}. */
  String name();

  long pid();

  /** The name of its machine; empty if unknown. */
  String host();

  /** When a dead process was written out. */
  Optional<Instant> ended();

  Architecture architecture();

  ProcessMemory memory();

  /** The lines of its maps file that bear on modules. */
  List<String> maps();

  /** Where we find the file that it knows by an absolute path. The file may be another version. */
  Path locate(String path);

  /** The folder that stands for the root of its file system. */
  Path root();

  /** Says how the VM describes its own build, by which some of its files are known. */
  default void expectVm(String build) {}

  /** Its files in {@code /proc}, which a dead process no longer has. */
  TaskFiles files();

  /** Whether anything in it can still change. */
  default boolean isLive() {
    return ended().isEmpty();
  }

  /** Whether it was stopped by a signal when it was opened. */
  default boolean isStopped() {
    return false;
  }

  /** Fails, with the cause and the cure, if its running threads cannot be stopped. */
  default void requireStopping() throws IOException {}

  /** Its threads now, by the ids that all other methods take; none once it has ended. */
  List<Integer> tids();

  /** The id under which the process itself knows a thread, which differs in a container. */
  int ownTid(int tid);

  /** The stack pointer of a thread of a dead process; 0 in a live one. */
  long finalSp(int tid);

  /** Null if the thread has ended. */
  @Nullable Activity activity(int tid);

  /** Whether a thread runs, or waits for a core to run on. */
  boolean runs(int tid);

  /** The call that a thread sleeps in. */
  Optional<SystemCall> systemCall(int tid);

  /** Null if the thread has ended, or cannot be stopped. */
  @Nullable ThreadCopy copy(int tid, CopyPlan plan);

  /** Copies those of the threads that run, if that is quicker together. It may leave any out. */
  default Map<Integer, ThreadCopy> copyRunning(Map<Integer, CopyPlan> plans) {
    return Map.of();
  }

  /** The signal that ended the process. */
  Optional<FatalSignal> fatalSignal();

  /** What a reader should know about all that was read so far. */
  List<String> notes();

  @Override
  void close();
}
