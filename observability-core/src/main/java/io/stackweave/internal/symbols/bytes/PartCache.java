package io.stackweave.internal.symbols.bytes;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps parts of files that were costly to decode. Each opened file or section takes an owner
 * number that is never used again, so its parts cannot serve another.
 */
public final class PartCache {
  /** Something that knows its size on the heap. */
  public interface Part {
    long heapBytes();
  }

  private record Key(long owner, long position) {}

  private record Loaded(Key key, WeakReference<Part> part) {}

  private static final int ENTRY_BYTES = 128;

  private static final int OFFERS_PER_REPLACEMENT = 32;

  private final AtomicLong owners = new AtomicLong();
  private final AtomicLong offersWhenFull = new AtomicLong();
  private final Cache<Key, Part> cache;
  private final long capacity;

  // A full cache refuses a new part until it has been asked for a few times.
  private volatile Loaded last = new Loaded(new Key(0, 0), new WeakReference<>(null));

  public PartCache(long capacity) {
    this.capacity = capacity;
    this.cache =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .recordStats()
            .maximumWeight(capacity)
            .<Key, Part>weigher(
                (key, part) -> (int) Math.min(Integer.MAX_VALUE, ENTRY_BYTES + part.heapBytes()))
            .build();
  }

  public long newOwner() {
    return owners.incrementAndGet();
  }

  /**
   * For one thread at a time for each owner. The loader may ask for other parts, which Caffeine's
   * own loading forbids.
   */
  public <T extends Part> T get(long owner, long position, Class<T> type, Supplier<T> loader) {
    Key key = new Key(owner, position);
    Part part = cache.getIfPresent(key);
    if (part == null) {
      Loaded loaded = last;
      Part recent = key.equals(loaded.key()) ? loaded.part().get() : null;
      part = recent != null ? recent : loader.get();
      last = new Loaded(key, new WeakReference<>(part));
      cache.put(key, part);
    }
    return type.cast(part);
  }

  public <T extends Part> @Nullable T find(long owner, long position, Class<T> type) {
    return type.cast(cache.getIfPresent(new Key(owner, position)));
  }

  /**
   * May keep a copy of a part that lies in a buffer which is used again. A full cache takes few:
   * each would make garbage of itself or another, and one that is much used is soon offered again.
   */
  public void offer(long owner, long position, long heapBytes, Supplier<Part> copier) {
    long used = cache.policy().eviction().orElseThrow().weightedSize().orElse(0);
    if (used + ENTRY_BYTES + heapBytes <= capacity
        || offersWhenFull.incrementAndGet() % OFFERS_PER_REPLACEMENT == 0) {
      cache.put(new Key(owner, position), copier.get());
    }
  }

  public long capacity() {
    return capacity;
  }

  public Cache<?, ?> cache() {
    return cache;
  }
}
