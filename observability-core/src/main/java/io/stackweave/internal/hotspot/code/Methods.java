package io.stackweave.internal.hotspot.code;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.stackweave.internal.definitions.ClassOrigin;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Stamps;
import io.stackweave.internal.hotspot.tables.Varying;
import io.stackweave.internal.target.SampleRecord;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Java methods by address. Addresses are reused after a class is unloaded, so a method that is read
 * now counts for a sample only if no class has been unloaded since, or if its very class was also
 * seen before the sample.
 */
public final class Methods {
  private static final long NO_STAMP = -1;

  private final MethodReader reader;
  private final ClassOrigins origins;
  private final Stamps stamps;
  private final boolean framesMayHoldBci;
  private final Cache<Long, JavaMethod> methods;
  private final Cache<Long, Sighting> classes;
  private final Map<Long, JavaMethod> tentative = new HashMap<>();

  /** A class at the address of its constant pool. */
  static final class Sighting {
    final JavaClass type;
    final ClassOrigin origin;

    /** It has been there since this time at the latest. */
    private long since = System.nanoTime();

    /** It was on a stack under this stamp of classes. */
    private long stamp = NO_STAMP;

    Sighting(JavaClass type, ClassOrigin origin) {
      this.type = type;
      this.origin = origin;
    }
  }

  public Methods(
      MethodReader reader, ClassOrigins origins, Stamps stamps, Ledger ledger, long cacheBytes) {
    this.reader = reader;
    this.origins = origins;
    framesMayHoldBci = ledger.value(Varying.FRAMES_MAY_HOLD_BCI) != 0;
    this.stamps = stamps;
    methods =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .recordStats()
            .maximumWeight(cacheBytes * 7 / 8)
            .<Long, JavaMethod>weigher((address, method) -> method.bytes())
            .build();
    classes =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .recordStats()
            .maximumWeight(cacheBytes / 8)
            .<Long, Sighting>weigher((pool, seen) -> 250 + seen.type.name().length())
            .build();
  }

  /** The bytecode pointer that an interpreted frame's saved word stands for. */
  public long savedPointer(JavaMethod method, long saved) {
    return framesMayHoldBci ? method.pointerTo(saved) : saved;
  }

  public Map<String, Cache<?, ?>> caches() {
    return Map.of("java-methods", methods, "java-classes", classes);
  }

  /**
   * The method of an interpreted frame; null if it cannot be proved to be the one that was there.
   */
  public @Nullable JavaMethod prove(long address, SampleRecord sample) {
    discard();
    JavaMethod method = read(address, sample);
    Sighting holder = method.holder;
    if (tentative.isEmpty()
        || stamps.noClassFreedSince(sample)
        || (holder.since <= sample.time() && holder.type.equals(reader.readHolderAnew(address)))) {
      confirm(sample);
      return method;
    }
    return null;
  }

  /**
   * The method at an address: as it was for the sample if that is known, and otherwise as it is
   * now, until {@link #confirm}.
   */
  JavaMethod read(long address, SampleRecord sample) {
    long stamp = Stamps.ofClasses(sample);
    JavaMethod method = methods.getIfPresent(address);
    if (method == null || method.stamp != stamp) {
      method = reader.readMethod(address, sight(reader.pool(address), stamp));
      tentative.put(address, method);
    }
    return method;
  }

  private Sighting sight(long pool, long stamp) {
    Sighting known = classes.getIfPresent(pool);
    if (known != null && known.stamp == stamp && stamp == stamps.classesNow()) {
      return known;
    }
    JavaClass type = reader.readClass(pool);
    if (known == null || !type.isIdentified() || !type.equals(known.type)) {
      known = new Sighting(type, origins.of(reader.holder(pool), type));
      classes.put(pool, known);
    }
    return known;
  }

  /** Says that what was read since {@link #discard} was on the sample's stack. */
  void confirm(SampleRecord sample) {
    if (tentative.isEmpty()) {
      return;
    }
    for (JavaMethod method : tentative.values()) {
      method.stamp = method.holder.stamp = Stamps.ofClasses(sample);
      method.holder.since = Math.min(method.holder.since, sample.time());
    }
    methods.putAll(tentative);
    discard();
  }

  void discard() {
    tentative.clear();
  }
}
