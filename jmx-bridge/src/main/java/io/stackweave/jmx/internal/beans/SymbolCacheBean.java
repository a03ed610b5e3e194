package io.stackweave.jmx.internal.beans;

import io.stackweave.internal.bridge.SymbolCaches;
import io.stackweave.internal.bridge.SymbolCaches.ModuleSymbols;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

final class SymbolCacheBean implements SymbolCacheMXBean {
  private final Supplier<SymbolCaches> symbols;

  SymbolCacheBean(Supplier<SymbolCaches> symbols) {
    this.symbols = symbols;
  }

  @Override
  public long getSize() {
    return total(CacheRow::size);
  }

  @Override
  public long getBytes() {
    return total(CacheRow::bytes);
  }

  @Override
  public long getMaxBytes() {
    return total(CacheRow::maxBytes);
  }

  @Override
  public long getHits() {
    return total(CacheRow::hits);
  }

  @Override
  public long getMisses() {
    return total(CacheRow::misses);
  }

  @Override
  public long getEvictions() {
    return total(CacheRow::evictions);
  }

  @Override
  public List<CacheRow> getCaches() {
    return symbols.get().caches().entrySet().stream()
        .map(entry -> CacheRow.of(entry.getKey(), entry.getValue()))
        .sorted(Comparator.comparing(CacheRow::name))
        .toList();
  }

  @Override
  public List<ModuleSymbols> getModules() {
    return symbols.get().modules();
  }

  @Override
  public List<String> getModuleLines() {
    return getModules().stream().map(module -> module.name() + ": " + module.source()).toList();
  }

  @Override
  public List<String> getProblems() {
    return getModules().stream()
        .filter(module -> !module.problem().isEmpty())
        .map(module -> module.name() + ": " + module.problem())
        .toList();
  }

  @Override
  public void clear() {
    symbols.get().clear();
  }

  private long total(ToLongFunction<CacheRow> figure) {
    return getCaches().stream().mapToLong(figure).sum();
  }
}
