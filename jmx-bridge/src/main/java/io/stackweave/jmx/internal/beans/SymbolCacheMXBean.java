package io.stackweave.jmx.internal.beans;

import static javax.management.MBeanOperationInfo.ACTION;

import io.stackweave.internal.bridge.SymbolCaches.ModuleSymbols;
import java.util.List;

/** The MBean {@code stackweave:type=SymbolCache}. */
@Described("The caches of names and lines, and where each native module's names come from")
public interface SymbolCacheMXBean {
  @Described("Entries, in all caches")
  long getSize();

  @Described("Heap that the entries hold")
  long getBytes();

  @Described("The most heap that the entries may hold")
  long getMaxBytes();

  @Described("Lookups that a cache answered")
  long getHits();

  @Described("Lookups that had to read symbols")
  long getMisses();

  @Described("Entries that were dropped for room")
  long getEvictions();

  @Described("The same figures for each cache")
  List<CacheRow> getCaches();

  @Described("The native modules that have appeared in stacks")
  List<ModuleSymbols> getModules();

  @Described("Each module's symbol source on one line; double-click the value to open it")
  List<String> getModuleLines();

  @Described("Files that were refused or are damaged")
  List<String> getProblems();

  @Described(value = "Empties the caches, so that symbols are read again", impact = ACTION)
  void clear();
}
