package io.stackweave.internal.hotspot;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.stackweave.internal.probe.SampleRecord;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Java methods by address. Addresses are reused after a class is unloaded, so what is read is only
 * tentative: it is cached once the caller has proved that it was there for the sample.
 */
public final class Methods {
  private final MethodReader reader;
  private final Stamps stamps;
  private final Cache<Long, JavaMethod> methods;
  private final Cache<ClassKey, JavaClass> classes;
  private final Map<Long, JavaMethod> tentativeMethods = new HashMap<>();
  private final Map<ClassKey, JavaClass> tentativeClasses = new HashMap<>();

  private record ClassKey(long pool, long stamp) {}

  Methods(MethodReader reader, Stamps stamps, long cacheBytes) {
    this.reader = reader;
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
            .<ClassKey, JavaClass>weigher((key, type) -> 250 + type.name().length())
            .build();
  }

  public Map<String, Cache<?, ?>> caches() {
    return Map.of("java-methods", methods, "java-classes", classes);
  }

  /**
   * The method of an interpreted frame; null if it cannot be proved to be the one that was there.
   */
  public @Nullable JavaMethod prove(long address, SampleRecord sample) {
    JavaMethod earlier = methods.policy().getIfPresentQuietly(address);
    discard();
    JavaMethod method = read(address, sample);
    if (method.equals(earlier)
        || stamps.noClassFreedSince(sample)
        || (earlier != null && earlier.provenAt <= sample.time() && method.isSameAs(earlier))) {
      confirm(sample);
      return method;
    }
    return null;
  }

  /**
   * The method at an address: as it was for the sample if that is known, and otherwise as it is
   * now.
   */
  JavaMethod read(long address, SampleRecord sample) {
    long stamp = Stamps.ofClasses(sample);
    JavaMethod method = methods.getIfPresent(address);
    if (method != null && method.stamp == stamp) {
      return method;
    }
    ClassKey key = new ClassKey(reader.pool(address), stamp);
    JavaClass holder = classes.getIfPresent(key);
    if (holder == null) {
      holder = reader.readClass(key.pool());
      tentativeClasses.put(key, holder);
    }
    JavaMethod fresh = reader.readMethod(address, holder);
    fresh.provenAt =
        method != null && fresh.isSameAs(method)
            ? Math.min(method.provenAt, sample.time())
            : sample.time();
    tentativeMethods.put(address, fresh);
    return fresh;
  }

  void confirm(SampleRecord sample) {
    for (JavaMethod method : tentativeMethods.values()) {
      method.stamp = Stamps.ofClasses(sample);
    }
    methods.putAll(tentativeMethods);
    classes.putAll(tentativeClasses);
    discard();
  }

  void discard() {
    tentativeMethods.clear();
    tentativeClasses.clear();
  }
}
