package io.stackweave.internal.locks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.definitions.properties.Waits.Kind;
import io.stackweave.internal.definitions.properties.Waits.Lock;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The graph, over threads and locks that change at just the wrong moments. */
class LockGraphTest {
  private final List<Fake> threads = new ArrayList<>();

  private final class Fake implements DumpThread {
    final long id = threads.size() + 1L;
    LockWait inStack;
    LockWait now;
    boolean still = true;
    Runnable whenRetaken = () -> {};
    List<Holding> held = List.of();

    Fake(LockWait wait) {
      inStack = now = wait;
      threads.add(this);
    }

    @Override
    public Owner identity() {
      return new Owner(0, id, "thread-" + id);
    }

    @Override
    public LockWait waitInStack() {
      return inStack;
    }

    @Override
    public LockWait waitNow() {
      return now;
    }

    @Override
    public boolean standsStill() {
      return still;
    }

    @Override
    public void retake(List<Holding> holdings) {
      whenRetaken.run();
      inStack = now;
      held = holdings.stream().filter(Holding::lasts).toList();
    }

    @Override
    public boolean held(Holding holding) {
      return held.contains(holding);
    }
  }

  /** A lock, and a wait for it. */
  private static class FakeLock implements LockWait {
    Kind kind = Kind.MONITOR;
    long address;
    boolean timed;
    Fake owner;

    FakeLock(long address) {
      this.address = address;
    }

    @Override
    public Object key() {
      return address;
    }

    @Override
    public Lock lock() {
      return new Lock(kind, address, "Ledger");
    }

    @Override
    public boolean isTimed() {
      return timed;
    }

    @Override
    public LockOwner owner() {
      return owner == null ? null : new LockOwner(0, owner.id, null);
    }
  }

  /** A lock as it was read at one time, and what it is by now. */
  private static final class Moving extends FakeLock implements LockWait.Movable {
    final long epoch;
    Moving movedTo = this;

    Moving(long address, long epoch) {
      super(address);
      this.epoch = epoch;
      kind = Kind.SYNCHRONIZER;
    }

    @Override
    public long epoch() {
      return epoch;
    }

    @Override
    public Moving readAgain() {
      return movedTo;
    }
  }

  @Test
  void aWaiterThatHasGotTheLockIsItsHolderOnlyWithANewStack() {
    FakeLock lock = new FakeLock(100);
    Fake waiter = new Fake(lock);
    Fake next = new Fake(lock);
    lock.owner = next;
    next.still = false;
    next.now = null;

    LockGraph graph = resolve();

    assertThat(graph.waitsOf(waiter, Waits.NONE).owner()).isEqualTo(next.identity());
    assertThat(graph.waitsOf(next, Waits.NONE).awaited()).isNull();
    assertThat(graph.waitsOf(next, Waits.NONE).held()).containsExactly(lock.lock());
  }

  @Test
  void aThreadThatAlwaysLetsGoBeforeItsStackIsTakenIsNoHolder() {
    FakeLock lock = new FakeLock(100);
    Fake waiter = new Fake(lock);
    Fake one = new Fake(null);
    Fake other = new Fake(null);
    one.still = other.still = false;
    lock.owner = one;
    one.whenRetaken = () -> lock.owner = other;
    other.whenRetaken = () -> lock.owner = one;

    LockGraph graph = resolve();

    assertThat(graph.waitsOf(waiter, Waits.NONE).awaited()).isEqualTo(lock.lock());
    assertThat(graph.waitsOf(waiter, Waits.NONE).owner()).isNull();
    assertThat(threads).allMatch(thread -> graph.waitsOf(thread, Waits.NONE).held().isEmpty());
  }

  @Test
  void aNewStackDoesNotInheritTheOldOnesLocks() {
    FakeLock outer = new FakeLock(100);
    FakeLock inner = new FakeLock(200);
    new Fake(outer);
    new Fake(inner);
    Fake holder = new Fake(null);
    outer.owner = holder;
    LockGraph graph = graph();
    graph.findHolders();

    holder.still = false;
    outer.owner = null;
    inner.owner = holder;
    finish(graph);

    assertThat(graph.waitsOf(holder, Waits.NONE).held()).containsExactly(inner.lock());
  }

  @ParameterizedTest
  @CsvSource({"false, true, true, true", "true, true, false, true", "false, false, false, false"})
  void aCycleIsShownIfItLastsAndIsADeadlockIfNothingEndsIt(
      boolean timed, boolean lasts, boolean deadlocked, boolean shown) {
    FakeLock left = new FakeLock(100);
    FakeLock right = new FakeLock(200);
    right.owner = new Fake(left);
    left.owner = new Fake(right);
    left.timed = timed;
    left.owner.now = lasts ? right : null;

    LockGraph graph = resolve();

    List<Waits> all = threads.stream().map(thread -> graph.waitsOf(thread, Waits.NONE)).toList();
    assertThat(all).extracting(Waits::deadlocked).containsOnly(deadlocked);
    assertThat(all.stream().allMatch(waits -> waits.owner() != null)).isEqualTo(shown);
  }

  @Test
  void aLockThatACollectionHasMovedHasOneAddress() {
    Moving before = new Moving(100, 1);
    Moving between = new Moving(200, 2);
    Moving after = new Moving(300, 3);
    before.movedTo = between.movedTo = after;
    List<Fake> waiters = List.of(new Fake(before), new Fake(between), new Fake(after));
    after.owner = new Fake(null);

    LockGraph graph = resolve();

    assertThat(waiters)
        .map(waiter -> graph.waitsOf(waiter, Waits.NONE))
        .allMatch(waits -> waits.awaited().id() == 300)
        .allMatch(waits -> waits.owner().equals(after.owner.identity()));
    assertThat(graph.waitsOf(after.owner, Waits.NONE).held()).containsExactly(after.lock());
  }

  @Test
  void anAddressThatCannotBeFollowedIsNotShown() {
    Moving lost = new Moving(100, 1);
    lost.movedTo = null;
    Fake early = new Fake(lost);
    new Fake(new Moving(300, 2));

    assertThat(resolve().waitsOf(early, Waits.NONE).awaited().id()).isZero();
  }

  private LockGraph graph() {
    return new LockGraph(threads, holding -> threads.get((int) holding.owner().javaId() - 1));
  }

  private LockGraph resolve() {
    return finish(graph());
  }

  private static LockGraph finish(LockGraph graph) {
    while (graph.findHolders()) {
      // The fakes answer at once.
    }
    graph.finish(note -> {});
    return graph;
  }
}
