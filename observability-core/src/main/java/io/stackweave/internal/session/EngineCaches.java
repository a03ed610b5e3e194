package io.stackweave.internal.session;

import com.github.benmanes.caffeine.cache.Cache;
import io.stackweave.internal.bridge.SymbolCaches;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.sampling.Unwinder;
import io.stackweave.internal.symbols.nativecode.NativeSymbols;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The caches of native symbols, of the VM's tables and of the walker, as one. */
record EngineCaches(NativeSymbols symbols, @Nullable HotSpot vm, Unwinder unwinder)
    implements SymbolCaches {
  @Override
  public Map<String, Cache<?, ?>> caches() {
    Map<String, Cache<?, ?>> caches = new TreeMap<>(symbols.caches());
    if (vm != null) {
      caches.putAll(vm.caches());
    }
    return caches;
  }

  @Override
  public List<ModuleSymbols> modules() {
    return ModuleSymbols.of(symbols.modules());
  }

  @Override
  public void clear() {
    symbols.clear();
    caches().values().forEach(Cache::invalidateAll);
    unwinder.clearCaches();
  }
}
