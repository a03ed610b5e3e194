package io.stackweave.internal.bridge;

import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.Stackweave;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Stackweave's own cost, for meters and MBeans. What {@link Stackweave#open} returns implements it.
 */
public interface Diagnostics {
  static Diagnostics of(Stackweave stackweave) {
    return (Diagnostics) stackweave;
  }

  Statistics statistics();

  SymbolCaches symbolCaches();

  /** Whether continuous mode is sampling this event now. */
  default boolean continuous(Event event) {
    return false;
  }

  /** As {@link Stackweave#recent}, without the window's end. A refusal makes no capture. */
  default Capture recent(Event event, Duration window, Duration leftOut, String reason) {
    return ((Stackweave) this).recent(event, window, reason);
  }

  /** Puts a background thread, given by its name, under this Stackweave's supervisor. */
  default Supervised supervise(String thread) {
    return Supervised.alone(thread);
  }

  /** All background threads, those that have not started too. */
  default List<Supervised> supervised() {
    return List.of();
  }

  /**
   * Totals since Stackweave was opened, then levels.
   *
   * @param samplesTaken stacks that were walked
   * @param lostByReason intervals without a stack; every reason is always present
   * @param incompleteByReason stacks with a gap; every reason is always present
   * @param ringCapacityBytes 0 while idle
   * @param retainedBytes heap held by kept captures and continuous mode
   */
  record Statistics(
      long samplesTaken,
      Map<String, Long> lostByReason,
      Map<String, Long> incompleteByReason,
      long handlerCalls,
      long handlerNanos,
      long walkerCpuNanos,
      long ringUsedBytes,
      long ringCapacityBytes,
      long retainedBytes) {}
}
