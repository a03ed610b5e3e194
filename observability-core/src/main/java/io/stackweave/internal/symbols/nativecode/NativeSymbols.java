package io.stackweave.internal.symbols.nativecode;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import io.stackweave.Settings;
import io.stackweave.internal.background.Job;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.host.room.HeapRoom;
import io.stackweave.internal.symbols.bytes.PartCache;
import io.stackweave.internal.symbols.bytes.ZlibStream;
import io.stackweave.internal.symbols.debuginfod.Debuginfod;
import io.stackweave.internal.symbols.demangle.Demangler;
import io.stackweave.internal.symbols.dwarf.DebugInfo.Call;
import io.stackweave.internal.symbols.elf.AddressRange;
import io.stackweave.internal.target.LoadedModule;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Names addresses in native modules. Any thread may call it. */
public final class NativeSymbols implements AutoCloseable {
  // A cached answer takes no lock. Modules are opened and their symbol tables read under this
  // object's monitor. DWARF, which can take seconds, is read outside it, under the module's lock.
  // Caffeine may evict a module on any thread, even while it is being read, so evicted modules
  // wait in a queue until they have no readers and a holder of the monitor closes them.

  private static final Path OWN_DESCRIPTORS = Path.of("/proc/self/fd");

  /** With less heap to spare than this, no debug file is read. */
  static final long HEAP_FOR_LINES = 16 << 20;

  /** Bounds the file descriptors, of which a module holds at most four. */
  private static final int MOST_OPEN_MODULES = 128;

  /** File times come from a clock that lags by up to a tick. */
  private static final long CLOCK_TICK_MILLIS = 20;

  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final FileTime started =
      FileTime.fromMillis(System.currentTimeMillis() - CLOCK_TICK_MILLIS);
  private final Queue<ModuleSources> evicted = new ConcurrentLinkedQueue<>();
  private final Backlog<Address> backlog = new Backlog<>();
  private final DebugFiles debugFiles;
  private final Function<String, Path> locator;
  private final JarSearch jars;
  private final FrameNamer namer;
  private final long moduleBytes;
  private final Cache<Address, Answer> frames;
  private final Cache<Long, ModuleSources> modules;
  private final PartCache units;
  private final PartCache pages;
  private boolean closed;

  /**
   * Opens nothing yet. Create it before the first stack is walked.
   *
   * @param cacheBytes for all its caches together
   * @param cxxDemangler {@code __cxa_demangle}, returning its input when it fails
   */
  public NativeSymbols(Settings settings, long cacheBytes, UnaryOperator<String> cxxDemangler) {
    this(settings, cacheBytes, cxxDemangler, Path::of);
  }

  /** For modules whose files may lie elsewhere than their paths say. */
  public NativeSymbols(
      Settings settings,
      long cacheBytes,
      UnaryOperator<String> cxxDemangler,
      Function<String, Path> locator) {
    this(
        new DebugFiles(settings, System.getenv(), null),
        cacheBytes,
        cxxDemangler,
        locator,
        OWN_DESCRIPTORS);
  }

  NativeSymbols(
      DebugFiles debugFiles,
      long cacheBytes,
      UnaryOperator<String> cxxDemangler,
      Function<String, Path> locator,
      Path descriptors) {
    this.locator = locator;
    // Links the clock's native method now: later the loader's lock may be what is stuck.
    threadNanos();
    ZlibStream.prepare();
    this.debugFiles = debugFiles;
    namer = new FrameNamer(new Demangler(cxxDemangler));
    long eighth = cacheBytes / 8;
    moduleBytes = 4 * eighth;
    units = new PartCache(2 * eighth);
    pages = new PartCache(eighth);
    jars = new JarSearch(units, locator, descriptors);
    frames =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .recordStats()
            .maximumWeight(eighth)
            .<Address, Answer>weigher((address, answer) -> answer.heapBytes())
            .build();
    modules =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .recordStats()
            .maximumWeight(moduleBytes)
            .<Long, ModuleSources>weigher((serial, sources) -> weigh(sources))
            .<Long, ModuleSources>removalListener(
                (serial, sources, cause) -> {
                  if (sources != null) {
                    evicted.add(sources);
                  }
                })
            .build();
  }

  /**
   * The source frames at an address: inlined functions, innermost first, then the physical one.
   * Whatever has become of the module or its files, there is at least one.
   *
   * @param address absolute; for a caller, inside the call instruction
   * @param functionStart absolute, from the unwind table, or 0
   */
  public List<Frame> frames(LoadedModule module, long address, long functionStart) {
    Address key = new Address(module.serial(), address, functionStart);
    Answer answer = frames.getIfPresent(key);
    return (answer != null ? answer : load(module, key, key, Lines.NO_LIMIT)).frames();
  }

  /**
   * Begins the lookups for one capture.
   *
   * @param budget the CPU time that the calling thread may spend on them before it does without
   *     lines
   */
  public Batch batch(Duration budget) {
    return new Batch(
        HeapRoom.spare(HEAP_FOR_LINES) < HEAP_FOR_LINES ? Duration.ZERO : budget, true);
  }

  /** The same in a process that ends soon, and so prepares nothing for later batches. */
  public Batch batchWithoutBacklog(Duration budget) {
    return new Batch(budget, false);
  }

  /**
   * For a command, which can spare more heap than an application, fetches debug files, and unpacks
   * zstd.
   *
   * @param descriptors the folder of open files of the process that is read
   * @param allLines whether large debug files are worth fetching
   */
  public static NativeSymbols ofCommand(
      Settings settings,
      UnaryOperator<String> cxxDemangler,
      Function<String, Path> locator,
      Path descriptors,
      boolean allLines) {
    Map<String, String> environment = System.getenv();
    return new NativeSymbols(
        new DebugFiles(settings, environment, new Debuginfod(environment, allLines)),
        Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 4),
        cxxDemangler,
        locator,
        descriptors);
  }

  /** Why debug files could not be fetched. */
  public List<String> fetchNotes() {
    return debugFiles.notes();
  }

  /** Failures of the work in the background go there from now on. */
  public void supervisedBy(Job job) {
    backlog.supervisedBy(job);
  }

  /** Lookups that never wait long, for one thread. They cost least in order of address. */
  public final class Batch {
    private final Set<String> loading = new TreeSet<>();
    private final boolean preparesLater;
    private long nanosLeft;
    private long moduleWithLines;
    private @Nullable Address lastFunction;
    private @Nullable Answer lastAnswer;

    private Batch(Duration budget, boolean preparesLater) {
      this.preparesLater = preparesLater;
      nanosLeft = budget.toNanos();
    }

    /**
     * As {@link NativeSymbols#frames}, while there is time. Otherwise it gives the physical
     * function alone, with no line, and the rest is prepared in the background for later batches.
     */
    public List<Frame> frames(LoadedModule module, long address, long functionStart) {
      Address key = new Address(module.serial(), address, functionStart);
      Address function = key.wholeFunction();
      // Nearly every sample has a new address, so where there are no lines a function has one
      // entry.
      if (!function.equals(lastFunction)) {
        lastFunction = function;
        lastAnswer = module.serial() == moduleWithLines ? null : frames.getIfPresent(function);
      }
      if (lastAnswer != null && lastAnswer.covers(address - module.bias())) {
        return lastAnswer.framesAt(address);
      }
      Answer answer = frames.getIfPresent(key);
      if (answer == null) {
        answer = loadInTime(module, key, lastAnswer == null ? function : key);
      }
      lastAnswer = answer.sameFor() == null ? lastAnswer : answer;
      moduleWithLines = answer.sameFor() == null && functionStart != 0 ? module.serial() : 0;
      return answer.frames();
    }

    private Answer loadInTime(LoadedModule module, Address key, Address sharedKey) {
      long start = threadNanos();
      Answer answer = load(module, key, sharedKey, nanosLeft);
      nanosLeft -= Math.max(0, threadNanos() - start);
      if (!answer.complete()) {
        loading.add(Objects.requireNonNull(answer.frames().get(0).region().mapping()).name());
        if (preparesLater) {
          backlog.offer(key, () -> prepare(module, key));
        }
      }
      return answer;
    }

    /** The modules in which some answer so far lacked lines that the module has. */
    public List<String> withoutLines() {
      return List.copyOf(loading);
    }

    /** What the capture's reader should know about the answers so far. */
    public List<String> notes() {
      return loading.isEmpty()
          ? List.of()
          : List.of(
              "Lines and inlined functions are still loading for "
                  + String.join(", ", loading)
                  + ", so some frames have only their function's name. Take the capture again in a"
                  + " few seconds to get them.");
    }
  }

  /** The caches by name. They record statistics, and are weighed in bytes. */
  public Map<String, Cache<?, ?>> caches() {
    return Map.of(
        "native-frames",
        frames,
        "native-modules",
        modules,
        "native-units",
        units.cache(),
        "native-pages",
        pages.cache());
  }

  /** The modules that have appeared in stacks. */
  public List<ModuleReport> modules() {
    return modules.asMap().values().stream()
        .map(ModuleSources::describe)
        .sorted(Comparator.comparing(ModuleReport::name))
        .toList();
  }

  public synchronized void clear() {
    backlog.clear();
    caches().values().forEach(Cache::invalidateAll);
    closeEvicted(any -> true);
  }

  /** Closes all files and ends the background thread. Later lookups give plain addresses. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      clear();
    }
    backlog.close();
  }

  private void prepare(LoadedModule module, Address key) {
    if (!frames.asMap().containsKey(key)) {
      load(module, key, key, Lines.NO_LIMIT);
    }
  }

  /** Caches a complete answer: under the second key if it holds for other addresses too. */
  private Answer load(LoadedModule module, Address key, Address sharedKey, long patienceNanos) {
    long linked = key.address() - module.bias();
    long linkedStart = key.functionStart() == 0 ? linked : key.functionStart() - module.bias();
    while (true) {
      ModuleSources sources = acquire(module);
      if (sources == null) {
        return new Answer(namer.plain(module, key.address(), key.functionStart()), true, null);
      }
      try {
        AddressRange range = new AddressRange(linked);
        boolean shared = key.functionStart() != 0 && !sources.hasLines();
        List<String> symbols;
        synchronized (this) {
          symbols = sources.symbolsAt(range, linkedStart);
        }
        Optional<List<Call>> calls = sources.callsAt(linked, !symbols.isEmpty(), patienceNanos);
        synchronized (this) {
          // If the caches were cleared meanwhile, reads have failed, and the lookup starts again.
          if (!sources.isClosed()) {
            List<Frame> found =
                namer.frames(
                    sources.mapping(),
                    symbols,
                    calls.orElse(List.of()),
                    key.address(),
                    linkedStart);
            Answer answer = new Answer(found, calls.isPresent(), shared ? range : null);
            if (answer.complete()) {
              frames.put(shared ? sharedKey : key, answer);
            }
            return answer;
          }
        }
      } catch (RuntimeException demanglerFailed) {
        return new Answer(namer.plain(module, key.address(), key.functionStart()), true, null);
      } finally {
        release(module.serial(), sources);
      }
    }
  }

  /** Null once closed. */
  private synchronized @Nullable ModuleSources acquire(LoadedModule module) {
    if (closed) {
      return null;
    }
    ModuleSources sources = modules.getIfPresent(module.serial());
    if (sources == null || sources.isStale()) {
      // Even the largest module must leave room for the others in its stacks.
      Resources resources = new Resources(pages, moduleBytes / 8 * 5);
      sources = new ModuleSources(module, locator, resources, debugFiles, jars, units, started);
      keep(module.serial(), sources);
    }
    sources.readers++;
    return sources;
  }

  private synchronized void release(long serial, ModuleSources sources) {
    sources.readers--;
    if (!sources.isClosed() && (sources.heapBytes() != sources.weighedAt || !evicted.isEmpty())) {
      keep(serial, sources);
    }
    closeEvicted(unused -> unused.readers == 0);
  }

  /**
   * Weighs a module again, since lookups add to its indexes. Room is made first: a full cache would
   * refuse the newcomer, which may have taken seconds to open.
   */
  private void keep(long serial, ModuleSources sources) {
    Policy.Eviction<Long, ModuleSources> eviction = modules.policy().eviction().orElseThrow();
    modules.cleanUp();
    long growth = weigh(sources) - (long) eviction.weightOf(serial).orElse(0);
    long excess = eviction.weightedSize().orElse(0) + growth - moduleBytes;
    if (excess > 0) {
      for (long coldest : eviction.coldest(MOST_OPEN_MODULES).keySet()) {
        if (excess > 0 && coldest != serial) {
          excess -= eviction.weightOf(coldest).orElse(0);
          modules.invalidate(coldest);
        }
      }
    }
    sources.weighedAt = sources.heapBytes();
    modules.put(serial, sources);
  }

  private void closeEvicted(Predicate<ModuleSources> due) {
    for (Iterator<ModuleSources> waiting = evicted.iterator(); waiting.hasNext(); ) {
      ModuleSources sources = waiting.next();
      if (modules.asMap().containsValue(sources)) {
        waiting.remove();
      } else if (due.test(sources)) {
        waiting.remove();
        sources.close();
      }
    }
  }

  /** CPU time, so that a busy machine gives the same answers; elapsed time if that is off. */
  private static long threadNanos() {
    long cpu = THREADS.getCurrentThreadCpuTime();
    return cpu < 0 ? System.nanoTime() : cpu;
  }

  private int weigh(ModuleSources sources) {
    long bytes = Math.max(sources.heapBytes(), moduleBytes / MOST_OPEN_MODULES);
    return (int) Math.min(Integer.MAX_VALUE, Math.max(1, Math.min(bytes, moduleBytes)));
  }
}
