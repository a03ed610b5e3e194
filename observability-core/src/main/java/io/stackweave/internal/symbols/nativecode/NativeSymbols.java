package io.stackweave.internal.symbols.nativecode;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import io.stackweave.Settings;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.process.LoadedModule;
import io.stackweave.internal.symbols.SymbolCaches;
import io.stackweave.internal.symbols.bytes.PartCache;
import io.stackweave.internal.symbols.demangle.Demangler;
import java.nio.file.attribute.FileTime;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.UnaryOperator;

/** Names addresses in native modules. Any thread may call it. */
public final class NativeSymbols implements SymbolCaches, AutoCloseable {
  // A cached answer takes no lock. Everything that reads a file holds this object's monitor.
  // Caffeine may evict a module on any thread, even while it is being read, so evicted modules
  // wait in a queue until a holder of the monitor closes them.

  /** Bounds the file descriptors, of which a module holds at most four. */
  private static final int MOST_OPEN_MODULES = 128;

  /** File times come from a clock that lags by up to a tick. */
  private static final long CLOCK_TICK_MILLIS = 20;

  private static final int ENTRY_BYTES = 160;
  private static final int FRAME_BYTES = 240;

  private record Address(long serial, long address, long functionStart) {}

  private final FileTime started =
      FileTime.fromMillis(System.currentTimeMillis() - CLOCK_TICK_MILLIS);
  private final Queue<ModuleSources> evicted = new ConcurrentLinkedQueue<>();
  private final DebugFiles debugFiles;
  private final JarSearch jars;
  private final FrameNamer namer;
  private final long moduleBytes;
  private final Cache<Address, List<Frame>> frames;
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
    debugFiles = new DebugFiles(settings);
    namer = new FrameNamer(new Demangler(cxxDemangler));
    long eighth = cacheBytes / 8;
    moduleBytes = 4 * eighth;
    units = new PartCache(2 * eighth);
    pages = new PartCache(eighth);
    jars = new JarSearch(units);
    frames =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .recordStats()
            .maximumWeight(eighth)
            .<Address, List<Frame>>weigher((address, found) -> weigh(found))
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
    List<Frame> found = frames.getIfPresent(key);
    return found != null ? found : load(module, key);
  }

  @Override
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

  @Override
  public List<ModuleSymbols> modules() {
    return modules.asMap().values().stream()
        .map(ModuleSources::describe)
        .sorted(Comparator.comparing(ModuleSymbols::name))
        .toList();
  }

  @Override
  public synchronized void clear() {
    caches().values().forEach(Cache::invalidateAll);
    closeEvicted();
  }

  /** Closes all files. Later lookups give plain addresses. */
  @Override
  public synchronized void close() {
    closed = true;
    clear();
  }

  private synchronized List<Frame> load(LoadedModule module, Address key) {
    if (closed) {
      return namer.plain(module, key.address(), key.functionStart());
    }
    ModuleSources sources = modules.getIfPresent(module.serial());
    if (sources == null || sources.isStale()) {
      // Even the largest module must leave room for the others in its stacks.
      Resources resources = new Resources(pages, moduleBytes / 8 * 5);
      sources = new ModuleSources(module, resources, debugFiles, jars, units, started);
    }
    try {
      List<Frame> found = namer.frames(sources, module, key.address(), key.functionStart());
      frames.put(key, found);
      return found;
    } catch (RuntimeException demanglerFailed) {
      return namer.plain(module, key.address(), key.functionStart());
    } finally {
      keep(module.serial(), sources);
      closeEvicted();
    }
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
    modules.put(serial, sources);
  }

  private void closeEvicted() {
    for (ModuleSources sources = evicted.poll(); sources != null; sources = evicted.poll()) {
      if (!modules.asMap().containsValue(sources)) {
        sources.close();
      }
    }
  }

  private int weigh(ModuleSources sources) {
    long bytes = Math.max(sources.heapBytes(), moduleBytes / MOST_OPEN_MODULES);
    return (int) Math.min(Integer.MAX_VALUE, Math.max(1, Math.min(bytes, moduleBytes)));
  }

  private static int weigh(List<Frame> found) {
    int bytes = ENTRY_BYTES;
    for (Frame frame : found) {
      bytes += FRAME_BYTES + frame.name().length() + frame.source().file().length();
      bytes += frame.region().canonicalName().length();
    }
    return bytes;
  }
}
