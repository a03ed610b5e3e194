package io.stackweave.internal.virtual;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.locks.DumpThread;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.values.Inspection;
import io.stackweave.internal.walker.stack.Walk;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sorts a snapshot's unmounted threads into groups, and keeps no more of each than a reference. */
final class UnmountedGroups {
  private static final int ATTEMPTS = 3;

  /** Threads with one stack and state, which wait for one thing. To the graph they are one. */
  static final class Group implements DumpThread {
    final int stack;
    final ThreadState state;
    final List<JavaThread> members = new ArrayList<>();

    /** How many members have an entry of their own by now. */
    int apart;

    private final @Nullable LockWait wait;

    private Group(int stack, ThreadState state, @Nullable LockWait wait) {
      this.stack = stack;
      this.state = state;
      this.wait = wait;
    }

    @Override
    public Owner identity() {
      return new Owner(0, 0, Virtual.OTHERS);
    }

    @Override
    public @Nullable LockWait waitInStack() {
      return apart == members.size() ? null : wait;
    }
  }

  private record Key(int stack, ThreadState state, @Nullable Object lock) {}

  private final UnmountedStacks stacks;
  private final LiveWaits waits;
  private final Collector collector;
  private final Inspection inspection;
  private final int limit;
  private final Map<Key, Group> groups = new LinkedHashMap<>();
  private final Map<Long, SpanLink> spans = new HashMap<>();

  /** The limit is how many locks are told apart, and how many spans are kept. */
  UnmountedGroups(
      UnmountedStacks stacks,
      LiveWaits waits,
      Collector collector,
      Inspection inspection,
      int limit) {
    this.inspection = inspection;
    this.stacks = stacks;
    this.waits = waits;
    this.collector = collector;
    this.limit = limit;
  }

  /** Returns the thread's group; null if it has ended meanwhile. */
  @Nullable Group add(JavaThread thread) {
    for (int attempt = 1; ; attempt++) {
      ThreadState state = thread.state();
      boolean last = attempt == ATTEMPTS;
      Look look = new Look(thread, waits);
      Walk walk =
          state == ThreadState.UNKNOWN
              ? null
              : stacks.walk(thread, state == ThreadState.RUNNABLE, look::take);
      boolean stayed = walk != null && look.state == state;
      if (walk == null && last && state != ThreadState.UNKNOWN) {
        // It has got onto a carrier since the carriers were sampled.
        walk = stacks.askJdk(thread, false);
      }
      if (walk != null && (last || stayed) && !inspection.see(thread.id(), stacks.copyOf(walk))) {
        inspection.beforeCopies();
        stayed &= last;
      }
      if (walk != null && (last || stayed)) {
        if (stayed && look.span != null && spans.size() < limit) {
          spans.put(thread.id(), look.span);
        }
        Group group = groupOf(collector.stackOf(walk), state, stayed ? look.wait : null);
        group.members.add(thread);
        return group;
      }
      if (last) {
        return null;
      }
    }
  }

  /** Those of the rarest stack come first. */
  List<Group> all() {
    Map<Integer, Long> sizes = new HashMap<>();
    groups
        .values()
        .forEach(group -> sizes.merge(group.stack, (long) group.members.size(), Long::sum));
    return groups.values().stream()
        .sorted(
            Comparator.comparingLong((Group group) -> sizes.getOrDefault(group.stack, 0L))
                .thenComparingInt(group -> group.stack))
        .toList();
  }

  @Nullable SpanLink spanOf(JavaThread thread) {
    return spans.get(thread.id());
  }

  private Group groupOf(int stack, ThreadState state, @Nullable LockWait wait) {
    Key key = new Key(stack, state, wait == null ? null : wait.key());
    if (wait != null && groups.size() >= limit && !groups.containsKey(key)) {
      LockWait any = LockWait.forAny(wait.lock().kind(), wait.lock().className());
      return groups.computeIfAbsent(
          new Key(stack, state, any.key()), first -> new Group(stack, state, any));
    }
    return groups.computeIfAbsent(key, first -> new Group(stack, state, wait));
  }
}
