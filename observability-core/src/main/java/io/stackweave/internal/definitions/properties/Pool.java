package io.stackweave.internal.definitions.properties;

import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A pool that threads of a snapshot wait for. Its stock is kept in {@link Header#properties()}, and
 * what each thread has to do with it in {@link Location#properties()}. A thread is given by its
 * sample.
 *
 * @param holders the threads that refer to its lent members. A semaphore's permits have no owner,
 *     so there they are the busy threads of the waiters' own thread pools.
 */
public record Pool(Stock stock, List<Sample> waiters, List<Sample> holders) {
  /** For any number of a {@link Stock}. */
  public static final int UNKNOWN = -1;

  /** The kind whose members are permits. */
  public static final String SEMAPHORE = "semaphore";

  private static final String PREFIX = "pool.";

  public Pool {
    waiters = List.copyOf(waiters);
    holders = List.copyOf(holders);
  }

  /**
   * What a pool has.
   *
   * @param kind such as {@code HikariCP}
   * @param name empty if it has none
   * @param size the most members that it may have
   * @param lent how many members are borrowed
   * @param leaked how many of those stayed lent while no thread referred to them
   */
  public record Stock(String kind, String name, int size, int lent, int leaked) {
    /** For the header, as the pool with this number. Numbers count from 0. */
    public Map<String, String> toProperties(int number) {
      Map<String, String> properties = new HashMap<>();
      properties.put(key(number, "kind"), kind);
      properties.put(key(number, "name"), name);
      properties.put(key(number, "size"), spell(size));
      properties.put(key(number, "lent"), spell(lent));
      properties.put(key(number, "leaked"), spell(leaked));
      properties.values().removeIf(String::isEmpty);
      return properties;
    }

    private static String spell(int count) {
      return count == UNKNOWN ? "" : Integer.toString(count);
    }
  }

  /** The property, with the value {@code true}, of a thread that waits for a pool. */
  public static String awaitedKey(int number) {
    return key(number, "awaited");
  }

  /** The property, with the value {@code true}, of a thread that holds members of a pool. */
  public static String heldKey(int number) {
    return key(number, "held");
  }

  /**
   * The pools that were read from the heap, and that some of the recording's threads have to do
   * with. The properties may come from a file, so a malformed number counts as unknown.
   */
  public static List<Pool> recordedIn(Recording recording) {
    Header header = recording.header();
    List<Pool> pools = new ArrayList<>();
    for (int number = 0; !header.property(key(number, "kind")).isEmpty(); number++) {
      Stock stock =
          new Stock(
              header.property(key(number, "kind")),
              header.property(key(number, "name")),
              count(header.property(key(number, "size"))),
              count(header.property(key(number, "lent"))),
              count(header.property(key(number, "leaked"))));
      Pool pool =
          new Pool(stock, with(awaitedKey(number), recording), with(heldKey(number), recording));
      if (!pool.waiters.isEmpty() || !pool.holders.isEmpty()) {
        pools.add(pool);
      }
    }
    return pools;
  }

  public boolean isSemaphore() {
    return stock.kind().equals(SEMAPHORE);
  }

  /** How many threads wait. A sample may stand for many virtual ones. */
  public long waiting() {
    return waiters.stream().mapToLong(Sample::weight).sum();
  }

  private static List<Sample> with(String property, Recording recording) {
    List<Location> threads = recording.definitions().locations();
    return recording.samples().stream()
        .filter(sample -> threads.get(sample.location()).properties().containsKey(property))
        .toList();
  }

  private static String key(int number, String part) {
    return PREFIX + number + "." + part;
  }

  private static int count(String text) {
    return text.matches("\\d{1,9}") ? Integer.parseInt(text) : UNKNOWN;
  }
}
