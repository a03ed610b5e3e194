package io.stackweave.internal.resident.owners;

import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Symbols;
import io.stackweave.internal.hotspot.tables.Varying;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** One walk over the tree of all classes, which every release has, and which needs no symbols. */
public final class LoadedClasses {
  /** The least that Metaspace commits at a time. */
  private static final long GRAIN = 64 << 10;

  private static final int MAX_CLASSES = 2_000_000;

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
    long subclass = structs.get("Klass::_subklass");
    long sibling = structs.get("Klass::_next_sibling");
    long layout = structs.get("Klass::_layout_helper");
    long constants = structs.get("InstanceKlass::_constants");
    long loader = structs.get("Klass::_class_loader_data");
    long name = structs.get("Klass::_name");
    Symbols symbols = new Symbols(memory, structs);
    long object = memory.word(structs.get(Ledger.OBJECT_CLASS));
    long boot = memory.word(object + loader);
    Deque<Long> open = new ArrayDeque<>();
    open.push(object);
    for (int left = MAX_CLASSES; left > 0 && !open.isEmpty(); left--) {
      long klass = open.pop();
      try {
        for (long next : new long[] {memory.word(klass + sibling), memory.word(klass + subclass)}) {
          if (next != 0) {
            open.push(next);
          }
        }
        if (memory.i32(klass + layout) > 0) {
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
        }
      } catch (Unreadable unloadedMeanwhile) {
        // The others are likely to lie in the same stretches.
      }
    }
  }
}
