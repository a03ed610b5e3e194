package io.stackweave.internal.hotspot.code;

import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Symbols;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;

/** All loaded classes but those of arrays. Every release keeps them in a tree under Object. */
public record ClassTree(Memory memory, VmStructs structs) {
  private static final int MAX_CLASSES = 2_000_000;

  public long root() {
    return memory.word(structs.get(Ledger.OBJECT_CLASS));
  }

  /** A class that is unloaded meanwhile is skipped, and perhaps some after it. */
  public void forEach(LongConsumer action) {
    long subclass = structs.get("Klass::_subklass");
    long sibling = structs.get("Klass::_next_sibling");
    long layout = structs.get("Klass::_layout_helper");
    Deque<Long> open = new ArrayDeque<>();
    open.push(root());
    for (int left = MAX_CLASSES; left > 0 && !open.isEmpty(); left--) {
      long klass = open.pop();
      try {
        for (long next : new long[] {memory.word(klass + sibling), memory.word(klass + subclass)}) {
          if (next != 0) {
            open.push(next);
          }
        }
        if (memory.i32(klass + layout) > 0) {
          action.accept(klass);
        }
      } catch (Unreadable unloadedMeanwhile) {
        // The rest of the tree is still there.
      }
    }
  }

  /** Whether a class is loaded in any package, as a library's may be that was relocated. */
  public boolean hasClass(String simpleName) {
    Symbols symbols = new Symbols(memory, structs);
    long name = structs.get("Klass::_name");
    String ending = "/" + simpleName;
    AtomicBoolean found = new AtomicBoolean();
    forEach(
        klass ->
            found.set(found.get() || symbols.text(memory.word(klass + name)).endsWith(ending)));
    return found.get();
  }
}
