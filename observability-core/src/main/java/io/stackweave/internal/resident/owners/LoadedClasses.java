package io.stackweave.internal.resident.owners;

import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.code.ClassTree;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Symbols;
import io.stackweave.internal.hotspot.tables.Varying;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What one walk over all classes tells of where memory is. */
public final class LoadedClasses {
  /** The least that Metaspace commits at a time. */
  private static final long GRAIN = 64 << 10;

  final Ledger ledger;
  private final Memory memory;
  private final VmStructs structs;
  private final Map<Long, Long> metadata = new HashMap<>();
  private final Map<String, Long> named = new HashMap<>();

  public LoadedClasses(HotSpot vm) {
    memory = vm.memory();
    structs = vm.threads().structs();
    ledger = new Ledger(memory, structs, vm.facts().release());
    walk();
  }

  /** Addresses in Metaspace or in an archive: one from each stretch that holds a class. */
  Set<Long> metadata() {
    return new HashSet<>(metadata.values());
  }

  /** One of {@link DirectBuffers#CLASSES}; 0 if it is not loaded. */
  long named(String name) {
    return named.getOrDefault(name, 0L);
  }

  long mirrorSlot(long klass) {
    return ledger.reader(Varying.MIRROR_SLOT).applyAsLong(klass);
  }

  private void walk() {
    long constants = structs.get("InstanceKlass::_constants");
    long loader = structs.get("Klass::_class_loader_data");
    long name = structs.get("Klass::_name");
    Symbols symbols = new Symbols(memory, structs);
    ClassTree tree = new ClassTree(memory, structs);
    long boot = memory.word(tree.root() + loader);
    tree.forEach(
        klass -> {
          long pool = memory.word(klass + constants);
          metadata.putIfAbsent(klass / GRAIN, klass);
          metadata.putIfAbsent(pool / GRAIN, pool);
          if (memory.word(klass + loader) == boot) {
            long symbol = memory.word(klass + name);
            for (String wanted : DirectBuffers.CLASSES) {
              if (symbols.is(symbol, wanted)) {
                named.put(wanted, klass);
              }
            }
          }
        });
  }
}
