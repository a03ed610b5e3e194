package io.stackweave.internal.outside.core;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.CodePatterns;
import io.stackweave.internal.outside.access.Access;
import io.stackweave.internal.outside.access.Activity;
import io.stackweave.internal.outside.access.CopyPlan;
import io.stackweave.internal.outside.access.FatalSignal;
import io.stackweave.internal.outside.access.ThreadCopy;
import io.stackweave.internal.outside.core.CoreNotes.DeadThread;
import io.stackweave.internal.outside.core.CoreNotes.FileRange;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.bytes.FileBytes;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.threads.SystemCall;
import io.stackweave.internal.threads.TaskFiles;
import io.stackweave.walker.ProcessMemory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A core file from the kernel or from gcore. The heap that it takes does not grow with its size.
 */
public final class CoreFile implements Access {
  private static final Activity STILL = new Activity(-1, 0);
  private static final Path NOWHERE = Path.of("/dev/null/absent");

  private final String name;
  private final Bytes file;
  private final Instant written;
  private final Path root;
  private final CoreLayout layout;
  private final CoreNotes contents;
  private final CoreMemory core;
  private final MappedFiles mapped;
  private final Memory words;
  private final List<String> maps;
  private final List<FileRange> files;

  private CoreFile(String name, Bytes file, Instant written, @Nullable Path root) {
    this.name = name;
    this.file = file;
    this.written = written;
    this.root = root == null ? Path.of("/") : root;
    layout = CoreLayout.read(file);
    contents = new CoreNotes(file, layout);
    core = new CoreMemory(file, layout.loads());
    files = contents.files.isEmpty() ? LoaderList.read(core, layout, contents) : contents.files;
    checkContents(files);
    mapped = new MappedFiles(core, files, root);
    words = new Memory(memory());
    maps = CoreMaps.of(files, contents.vdso, new Memory(core));
  }

  /**
   * The message of a failure names the file, and what is wrong with it.
   *
   * @param root a folder with the libraries of the machine that it comes from, or null
   */
  public static CoreFile open(Path path, @Nullable Path root) throws IOException {
    if (root != null && !Files.isDirectory(root)) {
      throw new IOException("There is no folder " + root + " to take the core's libraries from");
    }
    if (!Files.isRegularFile(path) || !Files.isReadable(path)) {
      String cause = Files.isRegularFile(path) ? "permission denied" : "there is no such file";
      throw new IOException(
          "Cannot read " + path + ": " + (Files.isDirectory(path) ? "it is a folder" : cause));
    }
    Instant written = Files.getLastModifiedTime(path).toInstant();
    FileBytes file = FileBytes.open(path);
    try {
      return of(path.toString(), file, written, root);
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /** As {@link #open}, of bytes that may come from anywhere. */
  public static CoreFile of(String name, Bytes file, Instant written, @Nullable Path root)
      throws IOException {
    try {
      return new CoreFile(name, file, written, root);
    } catch (BadFileException e) {
      throw new IOException("Cannot read " + name + " as a JVM's core file: " + e.getMessage(), e);
    }
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public long pid() {
    return contents.pid;
  }

  @Override
  public String host() {
    return "";
  }

  @Override
  public Optional<Instant> ended() {
    return Optional.of(written);
  }

  @Override
  public Architecture architecture() {
    return layout.architecture();
  }

  @Override
  public ProcessMemory memory() {
    return (address, into, offset, length) -> core.read(address, into, offset, length, mapped);
  }

  @Override
  public List<String> maps() {
    return maps;
  }

  /**
   * Memory that the core holds.
   *
   * @param path of the file that was mapped there, or empty
   */
  public record Segment(long start, long end, String path, long fileOffset) {}

  public List<Segment> segments() {
    NavigableMap<Long, FileRange> byStart = new TreeMap<>();
    files.forEach(range -> byStart.put(range.start(), range));
    List<Segment> segments = new ArrayList<>();
    for (CoreLayout.Part load : layout.loads()) {
      long start = load.address();
      long end = start + core.bytesFrom(start);
      Map.Entry<Long, FileRange> below = byStart.floorEntry(start);
      FileRange in = below != null && start < below.getValue().end() ? below.getValue() : null;
      segments.add(
          in == null
              ? new Segment(start, end, "", 0)
              : new Segment(start, end, in.path(), in.offset()));
    }
    return segments;
  }

  @Override
  public Path locate(String path) {
    return mapped.locate(path).orElse(NOWHERE);
  }

  @Override
  public void expectVm(String build) {
    mapped.expectVm(build);
  }

  @Override
  public Path root() {
    return root;
  }

  @Override
  public TaskFiles files() {
    return TaskFiles.NONE;
  }

  @Override
  public List<Integer> tids() {
    return List.copyOf(contents.threads.keySet());
  }

  @Override
  public int ownTid(int tid) {
    return tid;
  }

  @Override
  public long finalSp(int tid) {
    DeadThread thread = contents.threads.get(tid);
    return thread == null ? 0 : thread.registers()[architecture().registers().sp()];
  }

  @Override
  public Activity activity(int tid) {
    return STILL;
  }

  @Override
  public boolean runs(int tid) {
    return systemCall(tid).isEmpty();
  }

  /** The thread that took the signal was not waiting in the call that sent it. */
  @Override
  public Optional<SystemCall> systemCall(int tid) {
    boolean crashed = contents.signal != null && contents.signal.tid() == tid;
    return Optional.ofNullable(crashed ? null : contents.threads.get(tid)).map(this::callOf);
  }

  @Override
  public @Nullable ThreadCopy copy(int tid, CopyPlan plan) {
    DeadThread thread = contents.threads.get(tid);
    if (thread == null) {
      return null;
    }
    long sp = finalSp(tid) & -Long.BYTES;
    int redZone = architecture().redZone();
    long start = core.bytesFrom(sp - redZone) > redZone ? sp - redZone : sp;
    long wanted = plan.contains(sp) ? plan.stackTop() - sp : CopyPlan.UNKNOWN_STACK_BYTES;
    long length = sp - start + Math.min(wanted, CopyPlan.STACK_LIMIT);
    return new ThreadCopy(
        thread.registers(),
        ThreadCopy.allOf(thread.registers()),
        start,
        core.stackFrom(start, (int) Math.max(0, length), plan.contains(sp)),
        Arrays.stream(plan.words()).map(this::wordOrZero).toArray(),
        systemCall(tid).orElse(null));
  }

  @Override
  public Optional<FatalSignal> fatalSignal() {
    return Optional.ofNullable(contents.signal);
  }

  @Override
  public List<String> notes() {
    List<String> notes = new ArrayList<>();
    if (isTruncated()) {
      long lost = tids().stream().filter(tid -> core.isCutOff(finalSp(tid))).count();
      notes.add(
          ("The core is " + truncation() + ". The stacks of " + lost + " of its ")
              + (contents.threads.size() + " threads are missing. Check ulimit -c, and the space")
              + " on the disk that it was written to.");
    }
    if (contents.damaged) {
      notes.add("The core's list of threads is cut off or damaged, so some may be missing.");
    }
    if (contents.files.isEmpty()) {
      notes.add(
          "The core has no list of mapped files, as happens when there are tens of thousands. The"
              + " libraries were found through the loader, and no other file is used.");
    }
    notes.addAll(mapped.notes());
    return notes;
  }

  @Override
  public void close() {
    mapped.close();
    if (file instanceof FileBytes open) {
      open.close();
    }
  }

  /** A thread is in a call if its pc follows one, or has been set back to make it again. */
  private @Nullable SystemCall callOf(DeadThread thread) {
    Architecture architecture = architecture();
    CodePatterns patterns = architecture.patterns(words);
    int size = architecture.systemCalls().instructionBytes();
    long pc = thread.registers()[architecture.registers().pc()];
    long[] call = thread.call();
    try {
      long after = patterns.isSystemCall(pc - size) ? pc : pc + size;
      return (int) call[0] < 0 || !patterns.isSystemCall(after - size)
          ? null
          : new SystemCall(
              architecture,
              (int) call[0],
              Arrays.copyOfRange(call, 1, call.length),
              thread.registers()[architecture.registers().sp()],
              after);
    } catch (Unreadable leftOut) {
      return null;
    }
  }

  private void checkContents(List<FileRange> files) {
    if (contents.threads.isEmpty() || (files.isEmpty() && contents.damaged)) {
      throw new BadFileException(
          isTruncated()
              ? "it is " + truncation() + ", and its lists of threads and libraries are missing"
              : "its lists of threads and libraries are damaged");
    }
    if (files.isEmpty()) {
      throw new BadFileException(
          "it has no list of mapped files, and the loader's list of libraries is "
              + (isTruncated() ? "lost, since the core is " + truncation() : "missing or damaged"));
    }
    if (files.stream().noneMatch(range -> range.path().endsWith("/libjvm.so"))) {
      throw new BadFileException("its program, \"" + contents.program + "\", had no libjvm.so");
    }
  }

  private boolean isTruncated() {
    return file.size() < layout.wholeSize();
  }

  private String truncation() {
    return String.format(
        Locale.ROOT, "truncated to %,d of its %,d bytes", file.size(), layout.wholeSize());
  }

  private long wordOrZero(long address) {
    try {
      return words.word(address);
    } catch (Unreadable leftOut) {
      return 0;
    }
  }
}
