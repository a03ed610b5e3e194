package io.stackweave.internal.symbols;

import com.github.benmanes.caffeine.cache.Cache;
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

  /**
   * Where a module's names come from.
   *
   * @param source such as {@code .symtab} or a debug file's path
   * @param problem one line on a file that was refused or is damaged, or empty
   */
  record ModuleSymbols(String name, String path, String buildId, String source, String problem) {}
}
