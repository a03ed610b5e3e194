package io.stackweave.internal.values.pools;

import io.stackweave.internal.definitions.properties.Pool;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.locals.Local;
import io.stackweave.internal.hotspot.threads.ThreadObjects;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.values.frames.CopiedStack;
import io.stackweave.internal.values.frames.HeapLook;
import io.stackweave.internal.values.frames.JavaFrame;
import io.stackweave.internal.values.frames.Variable;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the pools that a snapshot's threads wait for. The first round of stacks finds the pools and
 * notes their loans. A later one finds the holders, and is repeated a few times if a collection or
 * a busy pool leaves loans unexplained. Threads are given by Java's ids.
 */
public final class PoolSearch {
  private static final int MOST_ROUNDS = 5;

  /** For a reference, and for a thread. */
  private static final int ROOT_BYTES = 100;

  /** A round that is larger than this is not repeated. */
  private static final int SMALL_ROUND = 5000;

  /** Behind these gaps may lie Java frames. */
  private static final Set<Place> BLIND =
      Set.of(Place.of(Gap.NO_ANSWER), Place.of(Gap.FROZEN_FRAMES), Place.of(Gap.STACK_TOO_DEEP));

  private final HotSpot vm;
  private final HeapLook look;
  private final boolean seesAll;
  private final long mostRoots;
  private final Map<Long, PoolKind> waiters = new LinkedHashMap<>();
  private final Map<Long, Roots> roots = new HashMap<>();
  private final Map<Long, Integer> stacks = new HashMap<>();
  private final Set<String> earlierLoans = new HashSet<>();
  private List<Census.Entry> pools = List.of();
  private @Nullable Census last;

  /** The threads that had a member in hand when their stacks were read. */
  private final Map<Long, List<Census.Entry>> caught = new HashMap<>();

  private int round = 1;
  private long rootCount;
  private boolean blind;
  private boolean done;

  /** Leaks can be counted only in a snapshot of all threads. */
  public PoolSearch(HotSpot vm, HeapLook look, boolean seesAll, long limitBytes) {
    this.vm = vm;
    this.look = look;
    this.seesAll = seesAll;
    mostRoots = limitBytes / ROOT_BYTES;
  }

  /** Whether it needs to see every stack, and not only those that wait for a pool. */
  public boolean wantsAll() {
    return round > 1;
  }

  public void see(
      long thread,
      @Nullable PoolKind awaited,
      CopiedStack stack,
      Supplier<List<JavaFrame>> frames,
      long copiedIn) {
    int hash = hashOf(stack.walk());
    if (done) {
      // A lock's holder has been taken again. What was found is true only of its earlier stack.
      if (!Integer.valueOf(hash).equals(stacks.get(thread))) {
        pools.forEach(pool -> pool.waiters.remove(thread));
        pools.forEach(pool -> pool.holders.remove(thread));
      }
      return;
    }
    if (++rootCount > mostRoots) {
      blind = true;
      return;
    }
    stacks.put(thread, hash);
    waiters.remove(thread);
    if (awaited != null) {
      waiters.put(thread, awaited);
    }
    List<Variable> all = new ArrayList<>();
    for (JavaFrame frame : frames.get()) {
      frame.variables().stream().filter(Variable::isPointer).forEach(all::add);
    }
    rootCount += all.size();
    roots.put(thread, new Roots(all, copiedIn, stack.standsStill()));
    if (awaited == null && last != null) {
      List<Variable> live =
          all.stream()
              .filter(one -> one.local().home().place() != Local.Place.DEAD_LOCALS)
              .toList();
      catchHolder(thread, new Roots(live, copiedIn, stack.standsStill()), last);
    }
    blind |= stack.record() == null;
    for (int frame = 0; frame < stack.walk().size(); frame++) {
      blind |= BLIND.contains(stack.walk().place(frame));
    }
  }

  /** Ends a round, and returns whether it wants another. */
  public boolean endRound() {
    Census census = waiters.isEmpty() ? null : look.read(this::count);
    if (census == null) {
      census = new Census(waiters, Map.of(), look);
      census.hasMoved = true;
    }
    earlierLoans.addAll(census.loanTimes());
    carryOver(census);
    pools = census.pools;
    last = census;
    boolean unsettled = census.hasMoved || pools.stream().anyMatch(Census.Entry::lacksHolders);
    boolean mayRepeat = unsettled && round < MOST_ROUNDS && roots.size() <= SMALL_ROUND;
    done = waiters.isEmpty() || !(round == 1 || mayRepeat);
    roots.clear();
    waiters.clear();
    if (!done) {
      round++;
      stacks.clear();
      rootCount = 0;
      blind = false;
    }
    return !done;
  }

  public Map<String, String> headerProperties() {
    Map<String, String> properties = new HashMap<>();
    for (int number = 0; number < pools.size(); number++) {
      Census.Entry pool = pools.get(number);
      properties.putAll(pool.contents.toStock(pool.leaked).toProperties(number));
    }
    return properties;
  }

  public Map<String, String> propertiesOf(long thread) {
    Map<String, String> properties = new HashMap<>();
    for (int number = 0; number < pools.size(); number++) {
      if (pools.get(number).waiters.contains(thread)) {
        properties.put(Pool.awaitedKey(number), "true");
      }
      if (pools.get(number).holders.contains(thread)) {
        properties.put(Pool.heldKey(number), "true");
      }
    }
    return properties;
  }

  /** By the end of the round, a short loan is over, and the thread's references lead nowhere. */
  private void catchHolder(long thread, Roots live, Census earlier) {
    List<Census.Entry> lenders =
        look.read(
            () -> {
              List<Long> own = earlier.edition == look.edition() ? live.objects(look) : null;
              return own == null ? null : earlier.lendersOf(own, look.fields());
            });
    if (lenders != null && !lenders.isEmpty()) {
      caught.put(thread, lenders);
    }
  }

  /** Adds the holders that were caught, and the leaks that only an earlier round could count. */
  private void carryOver(Census census) {
    caught.forEach(
        (thread, lenders) ->
            lenders.stream()
                .flatMap(lender -> census.sameAs(lender).stream())
                .filter(pool -> pool.isBusy)
                .forEach(pool -> pool.holders.add(thread)));
    caught.clear();
    for (Census.Entry earlier : pools) {
      census
          .sameAs(earlier)
          .filter(pool -> pool.leaked == Pool.UNKNOWN && pool.contents.loans() != null)
          .ifPresent(pool -> pool.leaked = earlier.leaked);
    }
  }

  private Census count() {
    Census census = new Census(waiters, roots, look);
    if (wantsAll()) {
      Map<Long, Long> threads = platformThreads();
      census.findHolders(
          look.fields(), earlierLoans, seesAll && !blind, id -> threads.getOrDefault(id, 0L));
    }
    return census;
  }

  private Map<Long, Long> platformThreads() {
    Map<Long, Long> byId = new HashMap<>();
    ThreadObjects objects = new ThreadObjects(vm);
    for (ThreadTable.Entry entry : new ThreadTable(vm).read()) {
      try {
        long thread = objects.threadOf(entry).address();
        byId.put(objects.idOf(thread), thread);
      } catch (Unreadable startingOrEnding) {
        // It has borrowed nothing.
      }
    }
    return byId;
  }

  private static int hashOf(Walk walk) {
    int hash = 0;
    for (int frame = 0; frame < walk.size(); frame++) {
      hash = 31 * hash + (walk.place(frame).isJava() ? walk.place(frame).hashCode() : 0);
    }
    return hash;
  }
}
