package io.stackweave.internal.hotspot.heap;

import io.stackweave.internal.hotspot.heap.JavaHeap.Instance;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Symbols;
import io.stackweave.internal.hotspot.tables.Varying;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Finds classes of the bootstrap loader by name, and their static fields. It loads none. */
public final class BootClasses {
  private static final String CLASS = "java.lang.Class";

  /** A JVM has a few thousand. */
  private static final int MAX_CLASSES = 20_000;

  private final Memory memory;
  private final VmStructs structs;
  private final Symbols symbols;
  private final ClassFields fields;
  private final JavaHeap heap;
  private final LongUnaryOperator mirrorSlot;
  private final Map<String, Search> searches = new HashMap<>();

  /** The list has the newest class first, so each is looked at once. */
  private static final class Search {
    long reached;
    long klass;
    Map<String, Integer> statics = Map.of();
  }

  public BootClasses(Memory memory, VmStructs structs, Ledger ledger, JavaHeap heap) {
    this.memory = memory;
    this.structs = structs;
    this.heap = heap;
    symbols = new Symbols(memory, structs);
    fields = new ClassFields(memory, structs, ledger, symbols);
    mirrorSlot = ledger.reader(Varying.MIRROR_SLOT);
  }

  /** Null while it is not loaded, and on JDK 8, which does not list its classes. */
  public @Nullable Instance statics(String className) {
    Search search = searches.computeIfAbsent(className, first -> new Search());
    if (search.klass == 0 && structs.has("ClassLoaderData::_klasses")) {
      find(className.replace('.', '/'), search);
    }
    return search.klass == 0
        ? null
        : new Instance(
            heap.expect(heap.root(mirrorSlot.applyAsLong(search.klass)), CLASS).address(),
            search.statics);
  }

  private void find(String name, Search search) {
    long nameAt = structs.get("Klass::_name");
    long next = structs.get("Klass::_next_link");
    long boot = memory.word(heap.anyJdkClass() + structs.get("Klass::_class_loader_data"));
    long newest = memory.word(boot + structs.get("ClassLoaderData::_klasses"));
    long klass = newest;
    // An agent that changes a class leaves a newer one of its name, whose statics are all null.
    long oldest = 0;
    for (int left = MAX_CLASSES; left > 0 && klass != search.reached; left--) {
      if (symbols.is(memory.word(klass + nameAt), name)) {
        oldest = klass;
      }
      klass = memory.word(klass + next);
    }
    if (oldest != 0) {
      search.statics = fields.statics(oldest);
      search.klass = oldest;
    }
    search.reached = newest;
  }
}
