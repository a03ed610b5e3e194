package io.stackweave.internal.javathreads.heap;

import io.stackweave.internal.hotspot.heap.JavaHeap;
import io.stackweave.internal.hotspot.heap.JavaHeap.Instance;
import io.stackweave.internal.target.Unreadable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The key set of a {@code ConcurrentHashMap}, read while it changes. It tracks the table. */
final class HeapSet extends Tracked {
  private static final String MAP = "java.util.concurrent.ConcurrentHashMap";
  private static final String NODE = MAP + "$Node";

  /** The hash codes of a bin that has gone to a larger table, and of one that is a tree. */
  private static final int MOVED = -1, TREE = -2;

  private static final int BINS_PER_READ = 32;
  private static final int LONGEST_BIN = 4096;

  private final LongSupplier set;
  private final JavaHeap heap;

  /** Makes something of a key, whose address is good only during the call. */
  interface Reader<M> {
    M read(int hash, long key);
  }

  /** The set is found anew from a root each time, and is 0 where there is none. */
  HeapSet(HeapThreads all, LongSupplier set) {
    super(all);
    this.set = set;
    heap = all.heap;
  }

  /** A virtual thread's hash code is its id, with the high half folded in by the map. */
  static int hashOf(long threadId) {
    return ((int) threadId ^ (int) threadId >>> Short.SIZE) & Integer.MAX_VALUE;
  }

  @Override
  long locate() {
    Instance map = map();
    return map == null ? 0 : heap.reference(map.field("table"));
  }

  /** The key of a hash code that passes a test, or 0. */
  long find(int hash, LongPredicate test) {
    long found = findIn(address(), hash, test);
    // Only a table that has just been found can tell that a key has gone.
    return found != 0 ? found : findIn(locate(), hash, test);
  }

  <M> Spliterator<M> members(Reader<M> reader) {
    return all.patiently(
            this,
            () -> {
              Instance map = map();
              long table = map == null ? 0 : heap.reference(map.field("table"));
              return map == null || table == 0
                  ? Spliterators.<M>emptySpliterator()
                  : new Bins<>(
                      reader,
                      heap.length(table),
                      0,
                      heap.length(table),
                      all.sum(map, "baseCount", "counterCells", MAP + "$CounterCell"));
            })
        .orElseGet(Spliterators::emptySpliterator);
  }

  private @Nullable Instance map() {
    long keys = set.getAsLong();
    return keys == 0 ? null : heap.expect(heap.field(keys, MAP + "$CollectionView", "map"), MAP);
  }

  private long findIn(long table, int hash, LongPredicate test) {
    List<Long> keys = new ArrayList<>();
    if (table != 0) {
      int length = heap.length(table);
      read(table, hash & (length - 1), length, (its, key) -> its == hash ? key : 0, keys);
    }
    return keys.stream().filter(key -> key != 0 && test.test(key)).findAny().orElse(0L);
  }

  /** Reads the keys that a table of a length had at an index. This one may be larger. */
  private <M> void read(long table, int index, int ofLength, Reader<M> reader, List<M> into) {
    if (!heap.className(table).equals("[L" + NODE + ";") || heap.length(table) < ofLength) {
      throw new Unreadable();
    }
    int length = heap.length(table);
    for (int bin = index; bin < length; bin += ofLength) {
      long next = heap.element(table, bin);
      for (int seen = 0; next != 0; seen++) {
        Unreadable.within(seen, 0, LONGEST_BIN);
        Instance node = heap.expect(next, NODE);
        int hash = all.memory.i32(node.field("hash"));
        if (hash == MOVED) {
          long larger = heap.field(next, MAP + "$ForwardingNode", "nextTable");
          Unreadable.within(heap.length(larger), 2L * length, 2L * length);
          read(larger, bin, length, reader, into);
        } else if (hash >= 0) {
          into.add(reader.read(hash, heap.reference(node.field("key"))));
        }
        next =
            hash == TREE
                ? heap.field(next, MAP + "$TreeBin", "first")
                : heap.reference(node.field("next"));
      }
    }
  }

  /** A range of the bins that the table had when the listing began. */
  private final class Bins<M> implements Spliterator<M> {
    private final Reader<M> reader;
    private final int length;
    private int from, to;
    private long size;
    private Iterator<M> pending = Collections.emptyIterator();

    Bins(Reader<M> reader, int length, int from, int to, long size) {
      this.reader = reader;
      this.length = length;
      this.from = from;
      this.to = to;
      this.size = size;
    }

    @Override
    public boolean tryAdvance(Consumer<? super M> action) {
      while (!pending.hasNext()) {
        if (from == to) {
          return false;
        }
        int end = Math.min(to, from + BINS_PER_READ);
        pending = all.patiently(HeapSet.this, () -> readUpTo(end)).orElse(List.of()).iterator();
        from = end;
      }
      action.accept(pending.next());
      return true;
    }

    private List<M> readUpTo(int end) {
      List<M> members = new ArrayList<>();
      long table = address();
      for (int bin = from; table != 0 && bin < end; bin++) {
        read(table, bin, length, reader, members);
      }
      return members;
    }

    @Override
    public @Nullable Spliterator<M> trySplit() {
      int middle = (from + to) >>> 1;
      if (middle == from) {
        return null;
      }
      size /= 2;
      Bins<M> upper = new Bins<>(reader, length, middle, to, size);
      to = middle;
      return upper;
    }

    @Override
    public long estimateSize() {
      return size;
    }

    @Override
    public int characteristics() {
      return CONCURRENT | NONNULL;
    }
  }
}
