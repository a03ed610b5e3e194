package io.stackweave.internal.outside.process;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.RegisterLayout;
import io.stackweave.internal.arch.all.Architectures;
import io.stackweave.internal.host.Host;
import io.stackweave.internal.outside.access.Access;
import io.stackweave.internal.outside.access.Activity;
import io.stackweave.internal.outside.access.CopyPlan;
import io.stackweave.internal.outside.access.FatalSignal;
import io.stackweave.internal.outside.access.ThreadCopy;
import io.stackweave.internal.probe.ProcessReader;
import io.stackweave.internal.probe.Tracer;
import io.stackweave.internal.target.ProcessRoot;
import io.stackweave.internal.threads.SystemCall;
import io.stackweave.internal.threads.TaskFiles;
import io.stackweave.walker.ProcessMemory;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A live process. A thread that sleeps in the kernel is copied where it lies, because a stop would
 * cut some calls short. Only one that runs is stopped, and we never stay attached to it: HotSpot
 * takes signals all the time, and each would wait for us.
 */
public final class OtherProcess implements Access {
  private static final int ATTEMPTS = 3;
  private static final int CROWD = 4;
  private static final long RETRY_NANOS = 2_000_000;

  private final int pid;
  private final Architecture architecture = Architectures.ofThisProcess();
  private final TaskFiles files;
  private final Tracer tracer;
  private final ProcessReader memory;
  private final boolean isOurChild;
  private final boolean stopped;
  private final boolean hasOwnIds;
  private final Map<Integer, Task> tasks = new HashMap<>();
  private final Set<String> notes = new LinkedHashSet<>();

  private OtherProcess(int pid, Status status) {
    this.pid = pid;
    files = TaskFiles.of(pid);
    memory = new ProcessReader(pid);
    tracer = new Tracer(pid, architecture, CopyPlan.STACK_LIMIT, CopyPlan.UNKNOWN_STACK_BYTES);
    isOurChild = status.number("PPid") == ProcessHandle.current().pid();
    hasOwnIds = status.words("NSpid").size() > 1;
    stopped = status.isStopped();
    if (stopped) {
      notes.add("The process is stopped, and stays so. \"kill -CONT " + pid + "\" lets it run on.");
    }
  }

  /** The probe must be loaded. The message of a failure has the cause and the cure. */
  public static OtherProcess open(long pid) throws IOException {
    Status status = Status.of(pid);
    if (status.number("Tgid") != pid || pid <= 0 || status.words("State").contains("Z")) {
      throw new IOException("There is no process " + pid);
    }
    if (pid == ProcessHandle.current().pid()) {
      throw new IOException("Process " + pid + " is this one, which cannot stop its own threads");
    }
    OtherProcess process = new OtherProcess((int) pid, status);
    if (process.memory.isDenied()) {
      throw new IOException(Refusal.of(pid, status));
    }
    return process;
  }

  @Override
  public String name() {
    return "Process " + pid;
  }

  @Override
  public long pid() {
    return pid;
  }

  @Override
  public String host() {
    return Host.NAME;
  }

  @Override
  public Optional<Instant> ended() {
    return Optional.empty();
  }

  @Override
  public boolean isStopped() {
    return stopped;
  }

  @Override
  public void requireStopping() throws IOException {
    for (int attempt = 0; Status.of(pid).number("TracerPid") != 0; attempt++) {
      if (attempt == ATTEMPTS) {
        throw new IOException(Refusal.of(pid, Status.of(pid)));
      }
      LockSupport.parkNanos(RETRY_NANOS);
    }
  }

  @Override
  public Architecture architecture() {
    return architecture;
  }

  @Override
  public ProcessMemory memory() {
    return memory;
  }

  @Override
  public List<String> maps() {
    try {
      return files.maps();
    } catch (UncheckedIOException ended) {
      return List.of();
    }
  }

  /** Our own path is better if it is the same file, since it outlives the process. */
  @Override
  public Path locate(String path) {
    return new ProcessRoot(pid).locate(path);
  }

  @Override
  public Path root() {
    return new ProcessRoot(pid).path();
  }

  @Override
  public TaskFiles files() {
    return files;
  }

  @Override
  public List<Integer> tids() {
    String[] names = new File("/proc/" + pid + "/task").list();
    // A process that has ended keeps its first thread until its parent asks for it.
    boolean ended = names == null || (names.length == 1 && files.state(pid) == 'Z');
    List<Integer> tids =
        ended ? List.of() : Stream.of(names).map(Integer::valueOf).sorted().toList();
    Set<Integer> gone = new HashSet<>(tasks.keySet());
    tids.forEach(gone::remove);
    gone.forEach(tid -> Objects.requireNonNull(tasks.remove(tid)).close());
    return tids;
  }

  @Override
  public int ownTid(int tid) {
    return hasOwnIds ? task(tid).ownTid() : tid;
  }

  @Override
  public long finalSp(int tid) {
    return 0;
  }

  @Override
  public @Nullable Activity activity(int tid) {
    return task(tid).activity();
  }

  @Override
  public boolean runs(int tid) {
    return files.state(tid) == 'R';
  }

  @Override
  public Optional<SystemCall> systemCall(int tid) {
    return files.systemCall(tid);
  }

  @Override
  public @Nullable ThreadCopy copy(int tid, CopyPlan plan) {
    tracer.plan(plan.words(), plan.stackLow(), plan.stackTop());
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      Activity before = activity(tid);
      SystemCall call = files.blockedAt(tid).orElse(null);
      if (before == null) {
        return null;
      }
      if (call == null) {
        return copyStopping(tid, null);
      }
      boolean wantsRegisters = plan.allRegisters() || call.number() < 0;
      ThreadCopy copy = wantsRegisters && stopsUnseen(tid, call) ? copyStopping(tid, call) : null;
      if (copy != null) {
        return copy;
      }
      tracer.copySleeping(tid, call.sp());
      if (before.equals(activity(tid))) {
        return sleeper(call);
      }
    }
    // It sleeps in turns too short to copy, so it has a loop that would also survive a signal.
    return copyStopping(tid, null);
  }

  @Override
  public Map<Integer, ThreadCopy> copyRunning(Map<Integer, CopyPlan> plans) {
    Map<Integer, CopyPlan> running = new HashMap<>(plans);
    running.keySet().removeIf(tid -> tid == pid || !runs(tid));
    return running.size() < CROWD ? Map.of() : TracerPool.copy(pid, architecture, running);
  }

  @Override
  public Optional<FatalSignal> fatalSignal() {
    return Optional.empty();
  }

  @Override
  public List<String> notes() {
    return List.copyOf(notes);
  }

  @Override
  public void close() {
    tasks.values().forEach(Task::close);
    tasks.clear();
  }

  private Task task(int tid) {
    return tasks.computeIfAbsent(tid, unused -> new Task(pid, tid));
  }

  private boolean stopsUnseen(int tid, SystemCall call) {
    char state = files.state(tid);
    return state == 'T' || (state == 'S' && call.restartsUnseen());
  }

  private @Nullable ThreadCopy copyStopping(int tid, @Nullable SystemCall call) {
    // Our own JVM waits for its child's first thread, and would take that one's stop for its end.
    if (tid == pid && isOurChild) {
      return null;
    }
    int error = tracer.copyStopping(tid);
    // Another reader like us holds a thread only for a moment.
    for (int attempt = 0; error == Tracer.DENIED && attempt < ATTEMPTS; attempt++) {
      LockSupport.parkNanos(RETRY_NANOS);
      error = tracer.copyStopping(tid);
    }
    if (error == 0) {
      long[] registers = tracer.registers();
      boolean stillThere =
          call != null && call.number() >= 0 && call.sp() == registers[layout().sp()];
      return copied(registers, ThreadCopy.allOf(registers), stillThere ? call : null);
    }
    Status thread = Status.of(pid, tid);
    if (error == Tracer.DENIED && thread.isAlive()) {
      notes.add("Running threads have no stack. " + Refusal.of(pid, thread));
    }
    return null;
  }

  private ThreadCopy sleeper(SystemCall call) {
    long[] registers = new long[layout().count()];
    registers[layout().sp()] = call.sp();
    registers[layout().pc()] = call.pc();
    return copied(registers, 1L << layout().sp() | 1L << layout().pc(), call);
  }

  private ThreadCopy copied(long[] registers, long known, @Nullable SystemCall call) {
    return new ThreadCopy(
        registers, known, tracer.stackStart(), tracer.stack(), tracer.words(), call);
  }

  private RegisterLayout layout() {
    return architecture.registers();
  }
}
