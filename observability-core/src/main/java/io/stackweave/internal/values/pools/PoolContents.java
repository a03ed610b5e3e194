package io.stackweave.internal.values.pools;

import io.stackweave.internal.definitions.properties.Pool;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.values.frames.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One pool, as the heap has it now.
 *
 * @param members all, lent or not
 * @param loans null if they cannot be told
 */
record PoolContents(
    PoolKind kind, String name, int size, List<Long> members, @Nullable List<Loan> loans) {

  /**
   * A lent member.
   *
   * @param time empty if it is not known
   * @param handles empty if they are not known
   */
  record Loan(String time, List<Long> handles) {}

  static PoolContents read(PoolKind kind, long pool, Fields fields) {
    List<Long> members = new ArrayList<>();
    List<Loan> loans = new ArrayList<>();
    try {
      members.addAll(Elements.of(fields, fields.object(pool, kind.members())));
      for (long member : members) {
        if (kind.state().isEmpty() || fields.word(member, kind.state()).equals(kind.lentState())) {
          loans.add(loanOf(kind, member, fields));
        }
      }
    } catch (Unreadable anotherVersion) {
      loans = null;
    }
    long size = orElse(() -> fields.number(pool, kind.size()), (long) Pool.UNKNOWN);
    String name = orElse(() -> nameOf(kind, pool, members, fields), "");
    return new PoolContents(kind, name, size < 0 ? Pool.UNKNOWN : (int) size, members, loans);
  }

  static PoolContents unknown(PoolKind kind) {
    return new PoolContents(kind, "", Pool.UNKNOWN, List.of(), null);
  }

  boolean isLike(PoolContents other) {
    return kind.equals(other.kind) && name.equals(other.name);
  }

  Pool.Stock toStock(int leaked) {
    return new Pool.Stock(
        kind.name(), name, size, loans == null ? Pool.UNKNOWN : loans.size(), leaked);
  }

  /** A pool without names goes by the class of what it lends. */
  private static String nameOf(PoolKind kind, long pool, List<Long> members, Fields fields) {
    if (!kind.poolName().isEmpty()) {
      return fields.word(pool, kind.poolName());
    }
    return members.isEmpty()
        ? ""
        : fields.heap().className(fields.object(members.get(0), kind.handles().get(0)));
  }

  private static Loan loanOf(PoolKind kind, long member, Fields fields) {
    List<Long> handles =
        kind.handles().stream()
            .map(path -> orElse(() -> fields.object(member, path), 0L))
            .filter(handle -> handle != 0)
            .toList();
    return new Loan(orElse(() -> fields.word(member, kind.loan()), ""), handles);
  }

  private static <T> T orElse(Supplier<T> reader, T otherwise) {
    try {
      return reader.get();
    } catch (Unreadable anotherVersion) {
      return otherwise;
    }
  }
}
