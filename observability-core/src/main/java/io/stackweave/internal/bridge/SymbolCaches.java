package io.stackweave.internal.bridge;

import com.github.benmanes.caffeine.cache.Cache;
import io.stackweave.internal.symbols.nativecode.ModuleReport;
import java.util.List;
import java.util.Map;

/** What the SymbolCache MBean and the meters see of the symbol lookups. */
public interface SymbolCaches {
  /** For a Stackweave that could not load. */
  static SymbolCaches none() {
    return new SymbolCaches() {
      @Override
      public Map<String, Cache<?, ?>> caches() {
        return Map.of();
      }

      @Override
      public List<ModuleSymbols> modules() {
        return List.of();
      }

      @Override
      public void clear() {}
    };
  }

  /** The Caffeine caches by name. They record statistics, and are weighed in bytes. */
  Map<String, Cache<?, ?>> caches();

  /** The modules that have appeared in stacks. */
  List<ModuleSymbols> modules();

  void clear();

  /** A {@link ModuleReport} as a row of the MBean. */
  record ModuleSymbols(String name, String path, String buildId, String source, String problem) {
    public static List<ModuleSymbols> of(List<ModuleReport> modules) {
      return modules.stream()
          .map(
              it ->
                  new ModuleSymbols(it.name(), it.path(), it.buildId(), it.source(), it.problem()))
          .toList();
    }
  }
}
