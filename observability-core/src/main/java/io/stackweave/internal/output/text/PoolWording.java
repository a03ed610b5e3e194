package io.stackweave.internal.output.text;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.properties.Pool;
import io.stackweave.internal.output.waits.CallSites;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The words for a pool, which the text of a dump and the thread view share. */
public final class PoolWording {
  private PoolWording() {}

  /** Such as {@code HikariCP "orders"}. */
  public static String title(Pool pool) {
    String name = pool.stock().name();
    String quoted = pool.isSemaphore() ? name : '"' + name + '"';
    return Names.oneLine(pool.stock().kind() + (name.isEmpty() ? "" : " " + quoted));
  }

  /** Such as {@code HikariCP "orders" has lent 10 of 10, and 8 threads wait}. */
  public static String state(Pool pool) {
    Pool.Stock stock = pool.stock();
    String waiting = threads(pool.waiting()) + (pool.waiting() == 1 ? " waits" : " wait");
    if (stock.lent() != Pool.UNKNOWN) {
      String size = stock.size() == Pool.UNKNOWN ? "" : " of " + stock.size();
      return title(pool) + " has lent " + stock.lent() + size + ", and " + waiting;
    }
    return stock.size() == Pool.UNKNOWN
        ? waiting + " for " + title(pool)
        : title(pool) + " has a size of " + stock.size() + ", and " + waiting;
  }

  /** What some of its holders are, and where, if that is not empty. */
  public static String holders(Pool pool, List<Sample> some, String place) {
    return holders(pool, some.stream().mapToLong(Sample::weight).sum())
        + (place.isEmpty() ? "" : " in " + place);
  }

  public static String holders(Pool pool, long count) {
    return pool.isSemaphore()
        ? count
            + (count == 1 ? " other thread of their pool is" : " other threads of their pool are")
        : "held by " + threads(count);
  }

  /** Empty if it is known that none is leaked, or if not even the loans are known. */
  public static String leaks(Pool pool) {
    int leaked = pool.stock().leaked();
    if (leaked == Pool.UNKNOWN) {
      return pool.stock().lent() > 0 ? "leaks are not counted, since not all could be read" : "";
    }
    return leaked == 0
        ? ""
        : leaked
            + " probably leaked: lent, but no thread refers to "
            + (leaked == 1 ? "it" : "them");
  }

  /** Its holders by their innermost line of the application, the commonest first. */
  public static Map<String, List<Sample>> places(Pool pool, Recording recording) {
    Map<String, List<Sample>> places = new LinkedHashMap<>();
    CallSites sites = new CallSites(recording.definitions());
    for (Sample holder : pool.holders()) {
      int site = sites.of(holder.context());
      String place =
          site == Definitions.NO_CONTEXT ? "" : placeOf(recording.definitions().frame(site));
      places.computeIfAbsent(place, first -> new ArrayList<>()).add(holder);
    }
    Map<String, List<Sample>> sorted = new LinkedHashMap<>();
    places.entrySet().stream()
        .sorted(Comparator.comparingInt(place -> -place.getValue().size()))
        .forEachOrdered(place -> sorted.put(place.getKey(), place.getValue()));
    return sorted;
  }

  private static String placeOf(Frame frame) {
    return Names.oneLine(frame.name() + "(" + frame.source().inStackTrace() + ")");
  }

  private static String threads(long count) {
    return count + (count == 1 ? " thread" : " threads");
  }
}
