package io.stackweave.internal.virtual;

import io.stackweave.internal.definitions.Waits.Kind;
import io.stackweave.internal.definitions.Waits.Lock;
import io.stackweave.internal.definitions.Waits.Owner;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.MonitorWaits;
import io.stackweave.internal.hotspot.UnsupportedVmException;
import io.stackweave.internal.target.Unreadable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where the JDK does not tell monitors, finds those of the threads that wait on a carrier. */
final class PinnedMonitors {
  private @Nullable HotSpot unopened;
  private @Nullable MonitorWaits waits;

  PinnedMonitors(@Nullable HotSpot vm) {
    unopened = vm;
  }

  /** Gives a party the monitor that it waits for, and its owner. Returns false if it finds none. */
  boolean describe(Party party) {
    Optional<MonitorWaits.Wait> found = waitOf(party);
    found.ifPresent(
        wait -> {
          party.awaited = lockOf(wait);
          party.owner =
              wait.ownerTid() == 0 ? null : new Owner(wait.ownerTid(), 0, wait.ownerName());
        });
    return found.isPresent();
  }

  boolean holdsUp(Party owner, Party waiter) {
    return waitOf(waiter)
        .filter(wait -> lockOf(wait).equals(waiter.awaited))
        .filter(wait -> wait.ownerTid() != 0 && wait.ownerTid() == owner.identity.tid())
        .isPresent();
  }

  private static Lock lockOf(MonitorWaits.Wait wait) {
    return new Lock(Kind.MONITOR, wait.id(), wait.className());
  }

  private Optional<MonitorWaits.Wait> waitOf(Party party) {
    HotSpot vm = unopened;
    unopened = null;
    try {
      waits = vm == null ? waits : new MonitorWaits(vm);
    } catch (UnsupportedVmException | Unreadable notDescribed) {
      // The snapshot says that monitors are missing.
    }
    return waits == null ? Optional.empty() : waits.of(party.identity.tid());
  }
}
