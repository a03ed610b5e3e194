package io.stackweave.internal.output.waits;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.properties.SingleWaits;
import io.stackweave.internal.output.analysis.IdleThreads;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The single waits of a wall profile at one line, apart from those of idle threads.
 *
 * @param caller the application's innermost frame; in a stack without one, a library's or the JDK's
 * @param callee the name of what it called, or empty
 * @param throughout whether these waits lasted from the profile's start to its end, so that their
 *     real length is not known
 * @param waits those of two intervals or more, the longest first
 */
public record WaitSite(Frame caller, String callee, boolean throughout, List<Wait> waits) {
  /**
   * One wait.
   *
   * @param sample has its start, thread, stack, state and span
   */
  public record Wait(Sample sample, long nanos) {}

  private record Key(String method, int line, String callee, boolean throughout) {}

  /**
   * Sites with the longest wait first, but those that waited {@link #throughout} last.
   *
   * @param recording with its code's owners settled
   */
  public static List<WaitSite> allOf(Recording recording) {
    return allOf(recording, IdleThreads.in(recording));
  }

  /** The same, for a caller who knows the idle samples. */
  public static List<WaitSite> allOf(Recording recording, Predicate<Sample> idle) {
    Definitions definitions = recording.definitions();
    Header header = recording.header();
    SingleWaits single = new SingleWaits(recording);
    CallSites callSites = new CallSites(definitions);
    long whole = header.durationNanos() - 2 * header.generator().periodNanos();
    Map<Key, WaitSite> sites = new LinkedHashMap<>();
    for (Sample sample : recording.samples()) {
      long nanos = single.nanos(sample);
      int at = nanos == 0 || idle.test(sample) ? NO_CONTEXT : callSites.of(sample.context());
      if (at != NO_CONTEXT) {
        Frame caller = definitions.frame(at);
        String callee = callSites.calledBy(at, sample.context());
        sites
            .computeIfAbsent(
                new Key(caller.name(), caller.source().line(), callee, nanos >= whole),
                key -> new WaitSite(caller, callee, key.throughout, new ArrayList<>()))
            .waits
            .add(new Wait(sample, nanos));
      }
    }
    sites.values().forEach(site -> site.waits.sort(Comparator.comparingLong(wait -> -wait.nanos)));
    return sites.values().stream()
        .sorted(
            Comparator.comparing(WaitSite::throughout)
                .thenComparingLong(site -> -site.longest().nanos)
                .thenComparingLong(site -> -site.totalNanos()))
        .toList();
  }

  public Wait longest() {
    return waits.get(0);
  }

  /** The site's tail: the waits that lasted more than half as long as the longest. */
  public List<Wait> tail() {
    return waits.stream().takeWhile(wait -> 2 * wait.nanos > longest().nanos).toList();
  }

  /** The mean length of the {@link #tail}. */
  public long tailNanos() {
    return (long) tail().stream().mapToLong(Wait::nanos).average().orElseThrow();
  }

  public long totalNanos() {
    return waits.stream().mapToLong(Wait::nanos).sum();
  }
}
