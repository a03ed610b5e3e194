package io.stackweave.internal.host.room;

import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.GcInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import io.stackweave.internal.host.room.HeapAccount.LastCollection;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Fills in the account of this JVM's heap, from its memory pools. Thread-safe. */
final class OwnHeap {
  private static final boolean HAS_POOLS = has("java.management");
  private static final boolean HAS_DETAILS = has("jdk.management");

  /** A runtime may lack the modules that tell. A survivor space is at most this part by default. */
  private static final int UNKNOWN_COLLECTORS_SHARE = 8;

  private OwnHeap() {}

  static HeapAccount account() {
    Runtime runtime = Runtime.getRuntime();
    long max = runtime.maxMemory();
    return HAS_POOLS
        ? Pools.OWN.account(max, used())
        : new HeapAccount(max - max / UNKNOWN_COLLECTORS_SHARE, used(), 0);
  }

  /**
   * No more than the account has free, and far cheaper. With any collector and any flags, objects
   * can fill half of the heap.
   */
  static long surelyFree() {
    return Runtime.getRuntime().maxMemory() / 2 - used();
  }

  static boolean isCollectedConcurrently() {
    return HAS_POOLS && (Pools.OWN.are("Z") || Pools.OWN.are("Shenandoah"));
  }

  static LastCollection lastCollection() {
    MemoryPoolMXBean eden = HAS_DETAILS ? Pools.OWN.eden : null;
    return eden == null ? LastCollection.UNKNOWN : Details.lastCollection(eden.getName());
  }

  private static long used() {
    Runtime runtime = Runtime.getRuntime();
    return runtime.totalMemory() - runtime.freeMemory();
  }

  private static boolean has(String module) {
    return ModuleLayer.boot().findModule(module).isPresent();
  }

  private static final class Pools {
    static final Pools OWN = new Pools();

    private final List<String> names = new ArrayList<>();
    private @Nullable MemoryPoolMXBean eden;
    private @Nullable MemoryPoolMXBean old;
    private final long region;

    private Pools() {
      for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
        if (pool.getType() == MemoryType.HEAP) {
          String name = pool.getName();
          names.add(name);
          eden = name.contains("Eden") ? pool : eden;
          old = name.contains("Old") || name.contains("Tenured") ? pool : old;
        }
      }
      region = HAS_DETAILS && are("G1") ? Details.g1Region() : Needs.MB;
    }

    HeapAccount account(long max, long used) {
      if (eden == null || old == null) {
        if (are("Shenandoah")) {
          return HeapAccount.ofShenandoah(max, used);
        }
        return are("Z") ? HeapAccount.ofZ(max, used) : new HeapAccount(max, used, 0);
      }
      // It is read after the total. A collection in between then makes the room seem smaller.
      MemoryUsage young = eden.getUsage();
      return are("G1")
          ? HeapAccount.ofG1(max, region, used, young.getUsed())
          : HeapAccount.ofSpaces(old.getUsage().getMax(), young.getMax(), used, young.getUsed());
    }

    private boolean are(String collector) {
      return names.get(0).startsWith(collector);
    }
  }

  /** What only the module jdk.management tells. */
  private static final class Details {
    private static final List<GarbageCollectorMXBean> COLLECTORS =
        ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class);

    private static long collections;
    private static LastCollection last = LastCollection.UNKNOWN;

    static long g1Region() {
      return Long.parseLong(
          ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
              .getVMOption("G1HeapRegionSize")
              .getValue());
    }

    /** The report takes some KB of heap, and so is asked for once after each collection. */
    static synchronized LastCollection lastCollection(String eden) {
      long count = 0;
      for (GarbageCollectorMXBean collector : COLLECTORS) {
        count += collector.getCollectionCount();
      }
      if (count != collections) {
        collections = count;
        last = latest(eden);
      }
      return last;
    }

    private static LastCollection latest(String eden) {
      GcInfo latest = null;
      for (GarbageCollectorMXBean collector : COLLECTORS) {
        GcInfo one =
            List.of(collector.getMemoryPoolNames()).contains(eden)
                ? collector.getLastGcInfo()
                : null;
        if (one != null && (latest == null || one.getEndTime() >= latest.getEndTime())) {
          latest = one;
        }
      }
      if (latest == null) {
        return LastCollection.UNKNOWN;
      }
      Map<String, MemoryUsage> after = latest.getMemoryUsageAfterGc();
      return new LastCollection(
          heapUsed(latest.getMemoryUsageBeforeGc()) - heapUsed(after),
          Objects.requireNonNull(after.get(eden)).getUsed());
    }

    private static long heapUsed(Map<String, MemoryUsage> pools) {
      long used = 0;
      for (String name : Pools.OWN.names) {
        used += Objects.requireNonNull(pools.get(name)).getUsed();
      }
      return used;
    }
  }
}
