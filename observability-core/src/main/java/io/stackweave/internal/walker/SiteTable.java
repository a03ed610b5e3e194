package io.stackweave.internal.walker;

import io.stackweave.internal.walker.Cursor.Arrival;
import org.jspecify.annotations.Nullable;

/**
 * What is known of pcs, for each way of arriving there. Return addresses come again and again, and
 * interrupted pcs seldom do. So they are kept apart: the first stay close together in memory, and
 * are not forgotten when the second fill their table.
 */
final class SiteTable<T> {
  private final AddressTable<T> interrupted;
  private final AddressTable<T> callers;

  SiteTable(int limit) {
    interrupted = new AddressTable<>(limit / 4);
    callers = new AddressTable<>(limit - limit / 4);
  }

  @Nullable T get(long pc, Arrival arrival) {
    return table(arrival).get(key(pc, arrival));
  }

  void put(long pc, Arrival arrival, T site) {
    table(arrival).put(key(pc, arrival), site);
  }

  void clear() {
    interrupted.clear();
    callers.clear();
  }

  private AddressTable<T> table(Arrival arrival) {
    return arrival == Arrival.INTERRUPTED ? interrupted : callers;
  }

  @SuppressWarnings("EnumOrdinal") // The key never leaves memory.
  private static long key(long pc, Arrival arrival) {
    return pc << 2 | arrival.ordinal();
  }
}
