package io.stackweave.jmx.internal.beans;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Policy;
import com.github.benmanes.caffeine.cache.stats.CacheStats;

/** One symbol cache's figures. */
public record CacheRow(
    String name, long size, long bytes, long maxBytes, long hits, long misses, long evictions) {

  public static CacheRow of(String name, Cache<?, ?> cache) {
    CacheStats stats = cache.stats();
    var eviction = cache.policy().eviction();
    return new CacheRow(
        name,
        cache.estimatedSize(),
        eviction.map(policy -> policy.weightedSize().orElse(0)).orElse(0L),
        eviction.map(Policy.Eviction::getMaximum).orElse(0L),
        stats.hitCount(),
        stats.missCount(),
        stats.evictionCount());
  }
}
