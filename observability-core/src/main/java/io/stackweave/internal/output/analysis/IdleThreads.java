package io.stackweave.internal.output.analysis;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.analysis.Rest.Verdict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Finds the samples of a wall profile in which a thread waits for work or for its next round. When
 * in doubt, a thread is not idle: to hide a stuck request would be worse than to show a resting
 * one.
 */
public final class IdleThreads implements Predicate<Sample> {
  private static final int SMALLEST_POOL = 4;
  private static final int MOVED = -2;
  private static final int UNSEEN = -1;
  private static final Verdict[] VERDICTS = Verdict.values();

  private final Rest rest;
  private final List<Location> locations;

  /** By context, its verdict's number plus one, once it is known. */
  private final byte[] verdicts;

  private final BitSet idleThroughout = new BitSet();

  private IdleThreads(Definitions definitions) {
    rest = new Rest(definitions);
    locations = definitions.locations();
    verdicts = new byte[definitions.contextCount()];
  }

  /** Only a wall profile has idle samples. */
  public static Predicate<Sample> in(Recording recording) {
    return in(recording, recording);
  }

  /** For the samples of a part, with the answers that they have in the whole. */
  @SuppressWarnings("ReferenceEquality") // To compare them would take longer than the work.
  public static Predicate<Sample> in(Recording part, Recording whole) {
    if (part.header().event() != Event.WALL) {
      return sample -> false;
    }
    IdleThreads idle = new IdleThreads(part.definitions());
    Set<Location> resting =
        (part == whole ? idle : new IdleThreads(whole.definitions())).restingPools(whole);
    List<Location> threads = part.definitions().locations();
    for (int id = 0; id < threads.size(); id++) {
      Location thread = threads.get(id);
      idle.idleThroughout.set(
          id, thread.name().startsWith("stackweave-") || resting.contains(thread));
    }
    return idle;
  }

  @Override
  public boolean test(Sample sample) {
    Verdict verdict = verdictOf(sample);
    return sample.state() != ThreadState.BLOCKED
        && !locations.get(sample.location()).isQueue()
        && (verdict == Verdict.IDLE
            || (verdict == Verdict.IDLE_IF_WAITING && isWaiting(sample.state()))
            || idleThroughout.get(sample.location()));
  }

  @SuppressWarnings("EnumOrdinal") // The number never leaves this object.
  private Verdict verdictOf(Sample sample) {
    if (verdicts[sample.context()] == 0) {
      verdicts[sample.context()] = (byte) (rest.of(sample.context()).ordinal() + 1);
    }
    return VERDICTS[verdicts[sample.context()] - 1];
  }

  /** Home-made pools: several threads of one name that never leave a wait in their own loop. */
  private Set<Location> restingPools(Recording recording) {
    List<Location> threads = recording.definitions().locations();
    int[] onlyStack = new int[threads.size()];
    Arrays.fill(onlyStack, UNSEEN);
    for (Sample sample : recording.samples()) {
      int before = onlyStack[sample.location()];
      boolean stays =
          isWaiting(sample.state())
              && (before == UNSEEN || before == sample.context())
              && verdictOf(sample) == Verdict.IDLE_IN_A_POOL;
      onlyStack[sample.location()] = stays ? sample.context() : MOVED;
    }
    Map<String, List<Location>> pools = new HashMap<>();
    for (int id = 0; id < onlyStack.length; id++) {
      if (onlyStack[id] >= 0) {
        Location thread = threads.get(id);
        pools.computeIfAbsent(Pools.of(thread.name()), unused -> new ArrayList<>()).add(thread);
      }
    }
    Set<Location> resting = new HashSet<>();
    pools.values().stream().filter(pool -> pool.size() >= SMALLEST_POOL).forEach(resting::addAll);
    return resting;
  }

  private static boolean isWaiting(ThreadState state) {
    return state == ThreadState.WAITING || state == ThreadState.TIMED_WAITING;
  }
}
