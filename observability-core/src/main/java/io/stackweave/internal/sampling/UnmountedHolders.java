package io.stackweave.internal.sampling;

import io.stackweave.internal.virtual.ThreadLocks;
import io.stackweave.internal.virtual.UnmountedStacks;
import io.stackweave.internal.virtual.VirtualThreads;
import io.stackweave.internal.walker.Walk;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Searches for the virtual thread that has left its carrier with a monitor that it took while
 * nobody wanted it. Such a monitor names no owner, and the JDK tells only what one thread holds,
 * slowly. But threads with one stack hold as many monitors, so one of them speaks for the rest.
 */
final class UnmountedHolders {
  private static final long LONGEST_SEARCH = TimeUnit.MILLISECONDS.toNanos(50);
  private static final int MAX_REMEMBERED = 64;
  private static final int MAX_STACKS = 4096;

  private final UnmountedStacks stacks;
  private final Set<Long> stacksWithoutMonitors = new HashSet<>();

  /** By the monitor's identity hash code. A guess, which is checked. */
  private final Map<Integer, Thread> lastHolders = new HashMap<>();

  private @Nullable Thread found;

  UnmountedHolders(UnmountedStacks stacks) {
    this.stacks = stacks;
  }

  @Nullable Thread of(Object monitor) {
    if (!VirtualThreads.canBeListed() || !ThreadLocks.showsMonitors()) {
      return null;
    }
    found = lastHolders.remove(System.identityHashCode(monitor));
    if (found == null || !isAmong(monitor, ThreadLocks.heldBy(found))) {
      found = null;
      long deadline = System.nanoTime() + LONGEST_SEARCH;
      VirtualThreads.visit(
          Integer.MAX_VALUE,
          (thread, count) -> {
            if (found == null && System.nanoTime() - deadline < 0) {
              ask(thread, monitor);
            }
          });
    }
    if (lastHolders.size() == MAX_REMEMBERED) {
      lastHolders.clear();
    }
    if (found != null) {
      lastHolders.put(System.identityHashCode(monitor), found);
    }
    return found;
  }

  private void ask(Thread thread, Object monitor) {
    long stack = stackHash(thread);
    if (stack == 0 || stacksWithoutMonitors.contains(stack)) {
      return;
    }
    List<Object> held = ThreadLocks.heldBy(thread);
    if (isAmong(monitor, held)) {
      found = thread;
    } else if (held.isEmpty()
        && stacksWithoutMonitors.size() < MAX_STACKS
        && stack == stackHash(thread)) {
      stacksWithoutMonitors.add(stack);
    }
  }

  /** 0 for a thread that is on a carrier. */
  private long stackHash(Thread thread) {
    Walk walk = stacks.walk(thread, false);
    long hash = 0;
    for (int frame = 0; walk != null && frame < walk.size(); frame++) {
      hash = hash * 1_000_003 + walk.place(frame).hashCode();
    }
    return hash;
  }

  @SuppressWarnings("ReferenceEquality") // The application's equals must not run here.
  private static boolean isAmong(Object monitor, List<Object> held) {
    return held.stream().anyMatch(one -> one == monitor);
  }
}
