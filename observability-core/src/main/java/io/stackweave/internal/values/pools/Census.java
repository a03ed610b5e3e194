package io.stackweave.internal.values.pools;

import io.stackweave.internal.definitions.properties.Pool;
import io.stackweave.internal.values.frames.Fields;
import io.stackweave.internal.values.frames.HeapLook;
import io.stackweave.internal.values.pools.PoolContents.Loan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongUnaryOperator;

/** One look at the pools that threads wait for, and at who holds their members. */
final class Census {
  /** From a thread-local to the connection of a JPA transaction there are eight. */
  private static final int MOST_STEPS = 10;

  /** One pool. Threads are given by Java's ids. */
  static final class Entry {
    final PoolContents contents;
    final Set<Long> waiters = new HashSet<>(), holders = new HashSet<>();
    int leaked = Pool.UNKNOWN;

    /** Whether members changed hands while the stacks were taken. */
    boolean isBusy;

    Entry(PoolContents contents) {
      this.contents = contents;
    }

    /** Whether another look might find more of its holders. */
    boolean lacksHolders() {
      return isBusy && holders.size() + Math.max(0, leaked) < loansOf(this).size();
    }
  }

  final List<Entry> pools = new ArrayList<>();

  /** Whether some thread's references could not be followed. */
  boolean hasMoved;

  private final Map<Long, List<Long>> objects = new HashMap<>();
  private final Set<Long> closed = new HashSet<>();

  /** Its addresses hold while the heap has this one. */
  final long edition;

  /** For use within {@link HeapLook#read}. With no roots, it reads nothing. */
  Census(Map<Long, PoolKind> waiters, Map<Long, Roots> roots, HeapLook look) {
    edition = look.edition();
    roots.forEach(
        (thread, its) -> {
          List<Long> reached = its.objects(look);
          hasMoved |= reached == null;
          objects.put(thread, reached == null ? List.of() : reached);
        });
    Map<Long, Entry> byAddress = new LinkedHashMap<>();
    Map<Long, PoolKind> lost = new LinkedHashMap<>();
    waiters.forEach(
        (thread, kind) -> {
          Fields fields = look.fields();
          long pool =
              Roots.firstOf(kind.poolClass(), objects.getOrDefault(thread, List.of()), fields);
          if (pool == 0) {
            lost.put(thread, kind);
          } else {
            byAddress
                .computeIfAbsent(pool, first -> new Entry(PoolContents.read(kind, pool, fields)))
                .waiters
                .add(thread);
          }
        });
    pools.addAll(byAddress.values());
    closed.addAll(byAddress.keySet());
    addLost(lost);
  }

  /**
   * Finds the holders. A member counts as leaked only if it was on the same loan before the stacks
   * were copied, since a thread may have borrowed it after its own was.
   *
   * @param earlierLoans the times of those loans
   * @param complete whether the roots are those of all threads
   * @param threadObjects gives a platform thread's object by its id, or else 0
   */
  void findHolders(
      Fields fields, Set<String> earlierLoans, boolean complete, LongUnaryOperator threadObjects) {
    Set<Long> wanted = new HashSet<>();
    for (Entry pool : pools) {
      closed.addAll(pool.contents.members());
      loansOf(pool).forEach(loan -> wanted.addAll(loan.handles()));
    }
    Reach reach = new Reach(fields, wanted, closed);
    objects.forEach(
        (thread, own) -> {
          own.forEach(object -> reach.start(thread, object));
          long self = threadObjects.applyAsLong(thread);
          Roots.threadLocals(self != 0 ? self : Roots.threadAmong(own, thread, fields), fields)
              .forEach(object -> reach.start(thread, object));
        });
    boolean thorough = reach.search(MOST_STEPS) && complete && !hasMoved;
    for (Entry pool : pools) {
      boolean counted = thorough && pool.contents.loans() != null;
      int leaked = 0;
      for (Loan loan : loansOf(pool)) {
        List<Long> holders =
            loan.handles().stream().flatMap(handle -> reach.threadsAt(handle).stream()).toList();
        pool.holders.addAll(holders);
        if (holders.isEmpty() && (loan.handles().isEmpty() || loan.time().isEmpty())) {
          counted = false;
        } else if (holders.isEmpty() && earlierLoans.contains(loan.time())) {
          leaked++;
        } else {
          pool.isBusy |= holders.isEmpty();
        }
      }
      pool.leaked = counted ? leaked : Pool.UNKNOWN;
    }
  }

  /** The pools that have lent one of some objects, or one that a field of those points to. */
  List<Entry> lendersOf(List<Long> own, Fields fields) {
    Set<Long> wanted = new HashSet<>();
    pools.forEach(pool -> loansOf(pool).forEach(loan -> wanted.addAll(loan.handles())));
    Reach reach = new Reach(fields, wanted, closed);
    own.forEach(object -> reach.start(0, object));
    reach.search(1);
    return pools.stream()
        .filter(
            pool ->
                loansOf(pool).stream()
                    .flatMap(loan -> loan.handles().stream())
                    .anyMatch(handle -> !reach.threadsAt(handle).isEmpty()))
        .toList();
  }

  /** The entry for a pool that an earlier look has found, if that can be told. */
  Optional<Entry> sameAs(Entry earlier) {
    List<Entry> same =
        pools.stream().filter(pool -> pool.contents.isLike(earlier.contents)).toList();
    return same.size() == 1 ? Optional.of(same.get(0)) : Optional.empty();
  }

  List<String> loanTimes() {
    return pools.stream().flatMap(pool -> loansOf(pool).stream()).map(Loan::time).toList();
  }

  /**
   * A waiter whose frames lead to no pool is put with the only one of its kind, if there is one.
   */
  private void addLost(Map<Long, PoolKind> lost) {
    Map<PoolKind, Entry> homes = new HashMap<>();
    lost.forEach((thread, kind) -> homes.computeIfAbsent(kind, this::homeOf).waiters.add(thread));
  }

  private Entry homeOf(PoolKind kind) {
    List<Entry> alike = pools.stream().filter(pool -> pool.contents.kind().equals(kind)).toList();
    if (alike.size() == 1) {
      return alike.get(0);
    }
    Entry unknown = new Entry(PoolContents.unknown(kind));
    pools.add(unknown);
    return unknown;
  }

  private static List<Loan> loansOf(Entry pool) {
    return Objects.requireNonNullElse(pool.contents.loans(), List.of());
  }
}
