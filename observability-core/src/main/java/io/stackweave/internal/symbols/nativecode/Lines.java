package io.stackweave.internal.symbols.nativecode;

import io.stackweave.internal.symbols.bytes.Allowance;
import io.stackweave.internal.symbols.bytes.PartCache;
import io.stackweave.internal.symbols.dwarf.DebugInfo;
import io.stackweave.internal.symbols.dwarf.DebugSections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One module's DWARF, indexed by the first caller who has the time. Any thread may call it. */
final class Lines {
  static final long NO_LIMIT = Long.MAX_VALUE;

  /** So little DWARF is read whatever the caller's patience. */
  private static final long SMALL_BYTES = 2 << 20;

  /** Inflating takes about 12 ns a byte, and longer until the decoder is compiled. */
  private static final long INDEXING_NANOS_PER_BYTE = 20;

  /** Fair, so that the background thread's next address does not overtake a caller who waits. */
  private final ReentrantLock lock = new ReentrantLock(true);

  private final long size;
  private final Supplier<DebugInfo> indexer;
  private @Nullable DebugInfo info;
  private @Nullable RuntimeException failure;

  Lines(DebugSections sections, DebugSections supplement, PartCache units, Allowance heap) {
    size = sections.size() + supplement.size();
    indexer = () -> new DebugInfo(sections, supplement, units, heap);
  }

  /**
   * As {@link DebugInfo#callsAt}, or nothing if a caller with limited patience has none left, would
   * have to wait for another thread, or could not expect an index in time.
   */
  Optional<List<DebugInfo.Call>> callsAt(long address, boolean thorough, long patienceNanos) {
    boolean waits = patienceNanos == NO_LIMIT || size < SMALL_BYTES;
    if (waits) {
      lock.lock();
    } else if (patienceNanos <= 0 || !lock.tryLock()) {
      return Optional.empty();
    }
    try {
      if (failure != null) {
        throw failure;
      }
      boolean mayIndex = waits || size <= patienceNanos / INDEXING_NANOS_PER_BYTE;
      if (info == null && mayIndex) {
        info = indexer.get();
      }
      return info == null || (!mayIndex && thorough && info.needsScan(address))
          ? Optional.empty()
          : Optional.of(info.callsAt(address, thorough));
    } catch (RuntimeException e) {
      // Those who waited for the lock must not read half an index.
      failure = e;
      throw e;
    } finally {
      lock.unlock();
    }
  }
}
