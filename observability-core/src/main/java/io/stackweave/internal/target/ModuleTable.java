package io.stackweave.internal.target;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tells which module was at an address when a sample was taken.
 *
 * <p>An address changes hands only through a load, and each sample is stamped with the loader's
 * count of loads. The loader's list is in order of loading, so after k loads only its last k
 * entries can be new, and none that comes before the probe, which is never unloaded. The list is
 * read without the loader's lock.
 */
public final class ModuleTable {
  private static final int LINK_DYNAMIC = 16;
  private static final int LINK_NEXT = 24;
  private static final int LINK_PREVIOUS = 32;
  private static final int MAX_LINKS = 1 << 16;
  private static final int ATTEMPTS = 3;
  private static final long BLIND_REFRESH_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final AtomicLong SERIALS = new AtomicLong();

  private final Memory memory;
  private final ProcessFacts facts;
  private final long counter;
  private NavigableMap<Long, Entry> entries = new TreeMap<>();
  private long stamp = -1;
  private int linkCount;
  private int earlyCount;
  private long refreshedAt;

  public ModuleTable(Memory memory, ProcessFacts facts) {
    this.memory = memory;
    this.facts = facts;
    counter = facts.symbol(ProcessFacts.LOAD_COUNTER);
  }

  /** One load of a module. */
  public final class Entry {
    private final CodeMapping mapping;

    /** It was certainly there for samples with stamps in this range. */
    private long knownFrom;

    private boolean early;
    private volatile long knownTo;
    private volatile long verifiedAt = -1;
    private @Nullable Image image;
    private @Nullable LoadedModule module;

    private Entry(CodeMapping mapping, long knownFrom) {
      this.mapping = mapping;
      this.knownFrom = knownFrom;
    }

    public boolean wasThere(long sampleStamp) {
      return knownFrom <= sampleStamp && sampleStamp <= knownTo;
    }

    /** Whether it came before the probe, so that no other module has had its addresses since. */
    public boolean isEarly() {
      return early;
    }

    /** Whether what has been read from its addresses so far was its own. */
    public boolean isStillThere() {
      long now = loads();
      return wasThere(now) || (early && confirmEarly(now)) || wasThere(refresh());
    }

    public Image image() {
      if (image == null) {
        image = Image.read(memory, mapping.header());
      }
      return image;
    }

    public LoadedModule module() {
      if (module == null) {
        module =
            new LoadedModule(
                SERIALS.incrementAndGet(),
                mapping.path(),
                mapping.inode(),
                mapping.header(),
                image().bias(),
                mapping.start(),
                mapping.limit(),
                mapping.fileOffset(),
                image().buildId(),
                this::readIfStillThere);
      }
      return module;
    }

    /** Runs on other threads, later, so it leaves the table alone. */
    private boolean readIfStillThere(long address, byte[] into, int offset, int length) {
      if (!memory.process().read(address, into, offset, length)) {
        return false;
      }
      long now = counter == 0 ? 0 : Memory.counter(memory.process(), counter);
      if (now != knownTo && CodeMapping.parse(facts.maps().get()).contains(mapping)) {
        verifiedAt = now;
      }
      return now == knownTo || now == verifiedAt;
    }
  }

  /** The module at an address now, or null. Ask it whether it was there for the sample. */
  public @Nullable Entry find(long address, long sampleStamp) {
    Entry entry = lookUp(address);
    if (sampleStamp > stamp
        && !(entry != null
            && entry.early
            && (entry.wasThere(sampleStamp) || confirmEarly(loads())))) {
      refresh();
      entry = lookUp(address);
    }
    if (entry == null && counter == 0 && System.nanoTime() - refreshedAt > BLIND_REFRESH_NANOS) {
      rebuild(0);
      return lookUp(address);
    }
    return entry;
  }

  /** Whether the table is as it was when a sample was taken. */
  public boolean isAt(long sampleStamp) {
    return stamp == sampleStamp;
  }

  /** Brings the table up to date, and returns the loader's count now. */
  public long refresh() {
    long now = loads();
    for (int attempt = 0; now != stamp && attempt < ATTEMPTS; attempt++) {
      rebuild(now);
      now = loads();
    }
    return now;
  }

  /**
   * Spares reading the maps where libraries come and go all the time. No module can join the list
   * before the probe, so if that part has its old length, all of it is still there.
   */
  private boolean confirmEarly(long loads) {
    memory.forget();
    try {
      int count = 0;
      for (long link = facts.symbol(ProcessFacts.PROBE_LINK);
          link != 0 && count <= earlyCount;
          link = memory.word(link + LINK_PREVIOUS)) {
        count++;
      }
      if (count != earlyCount) {
        return false;
      }
    } catch (Unreadable changedMeanwhile) {
      return false;
    }
    for (Entry entry : entries.values()) {
      if (entry.early) {
        entry.knownTo = loads;
      }
    }
    return true;
  }

  private long loads() {
    return counter == 0 ? 0 : memory.counter(counter, 8);
  }

  private @Nullable Entry lookUp(long address) {
    Map.Entry<Long, Entry> below = entries.floorEntry(address);
    return below != null && address < below.getValue().mapping.limit() ? below.getValue() : null;
  }

  private void rebuild(long loadsBefore) {
    List<CodeMapping> mappings = CodeMapping.parse(facts.maps().get());
    memory.forget();
    Links links = Links.read(memory, facts.symbol(ProcessFacts.PROBE_LINK));
    long loadsAfter = loads();
    long added = loadsAfter - stamp;
    boolean noneUnloaded = stamp >= 0 && links.count() - linkCount == added;
    NavigableMap<Long, Entry> rebuilt = new TreeMap<>();
    TreeSet<Long> headers =
        mappings.stream().map(CodeMapping::header).collect(Collectors.toCollection(TreeSet::new));
    for (CodeMapping mapping : mappings) {
      // The count of loads after which it was certainly there.
      long since =
          counter == 0
              ? 0
              : links.loadedBy(
                  memory, mapping.header(), headers.higher(mapping.header()), loadsAfter);
      Entry old = entries.get(mapping.start());
      boolean same =
          old != null
              && old.mapping.equals(mapping)
              && (since <= stamp || (noneUnloaded && old.knownTo >= 0));
      Entry entry =
          old != null && same
              ? old
              : new Entry(mapping, noneUnloaded ? Math.min(since, stamp + 1) : since);
      entry.knownFrom = Math.min(entry.knownFrom, since);
      // A module that may have come while the maps were read is left for the next time.
      entry.knownTo = same || since <= loadsBefore ? loadsAfter : -1;
      entry.early = counter != 0 && since == 0;
      rebuilt.put(mapping.start(), entry);
    }
    entries = rebuilt;
    earlyCount = Collections.frequency(links.newerByDynamic().values(), Links.BEFORE_PROBE);
    stamp = loadsBefore;
    linkCount = loadsBefore == loadsAfter ? links.count() : Integer.MAX_VALUE;
    refreshedAt = System.nanoTime();
  }

  /** The loader's list: each module's place from the end, by the address of its dynamic section. */
  private record Links(NavigableMap<Long, Integer> newerByDynamic, int count) {
    private static final int BEFORE_PROBE = Integer.MAX_VALUE;

    static Links read(Memory memory, long probe) {
      NavigableMap<Long, Integer> newer = new TreeMap<>();
      try {
        for (long link = probe; link != 0; link = memory.word(link + LINK_PREVIOUS)) {
          Unreadable.within(
              newer.put(memory.word(link + LINK_DYNAMIC), BEFORE_PROBE) == null ? 0 : 1, 0, 0);
        }
        List<Long> later = new ArrayList<>();
        for (long link = probe == 0 ? 0 : memory.word(probe + LINK_NEXT);
            link != 0;
            link = memory.word(link + LINK_NEXT)) {
          later.add(memory.word(link + LINK_DYNAMIC));
          Unreadable.within(later.size(), 0, MAX_LINKS);
        }
        for (int i = 0; i < later.size(); i++) {
          newer.put(later.get(i), later.size() - 1 - i);
        }
      } catch (Unreadable changedMeanwhile) {
        // The modules that were not reached count as still being loaded.
        return new Links(newer, -1);
      }
      return new Links(newer, newer.size());
    }

    /**
     * A module that is mapped but not listed is still being loaded, so it is newer than any sample.
     */
    long loadedBy(Memory memory, long header, @Nullable Long nextHeader, long loads) {
      Map.Entry<Long, Integer> link = newerByDynamic.ceilingEntry(header);
      boolean listed = link != null && (nextHeader == null || link.getKey() < nextHeader);
      Integer newer = link != null && listed ? link.getValue() : byOwnDynamic(memory, header);
      return newer != null ? Math.max(0, loads - newer) : loads + 1;
    }

    /** Aligned for large pages, the loader has a hole that the vDSO may lie in. */
    private @Nullable Integer byOwnDynamic(Memory memory, long header) {
      try {
        return newerByDynamic.get(Image.read(memory, header).dynamic());
      } catch (Unreadable noModule) {
        return null;
      }
    }
  }
}
