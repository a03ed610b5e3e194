package io.stackweave.internal.definitions.properties;

import io.stackweave.internal.definitions.Header;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The descriptors that a process had open at a dump. It is kept in {@link Header#properties()}.
 *
 * @param limit how many the process may have; 0 if that is not known
 * @param kinds how many of each kind, the commonest first: {@code file}, {@code socket}, {@code
 *     pipe}, {@code epoll}, {@code eventfd}, {@code timerfd}, {@code inotify}, {@code other}, and
 *     {@code unread} for those past the most that a dump looks at
 * @param file the path that is open most often. A star stands for a number that differs.
 * @param peer the commonest other end of its connections: {@code 10.0.0.7:5432}, or {@code 10.0.0.9
 *     on port 8080} for those that it accepted
 * @param closeWait the sockets that the peer has closed and the process has not
 * @param closeWaitPeer the commonest peer of those
 */
public record Descriptors(
    long limit,
    Map<String, Long> kinds,
    Commonest file,
    Commonest peer,
    long closeWait,
    Commonest closeWaitPeer) {
  private static final String PREFIX = "descriptors.";
  private static final String KIND = PREFIX + "kind.";
  private static final String LIMIT = PREFIX + "limit";
  private static final String FILE = PREFIX + "file";
  private static final String PEER = PREFIX + "peer";
  private static final String CLOSE_WAIT = PREFIX + "close-wait";
  private static final String CLOSE_WAIT_PEER = CLOSE_WAIT + ".peer";
  private static final String COUNT = ".count";

  private static final Comparator<Map.Entry<String, Long>> COMMONEST_FIRST =
      Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry::getKey);

  /** What most descriptors share, and how many do. */
  public record Commonest(String name, long count) {
    public static final Commonest NONE = new Commonest("", 0);

    public static Commonest of(Map<String, Long> counts) {
      return counts.entrySet().stream()
          .min(COMMONEST_FIRST)
          .map(most -> new Commonest(most.getKey(), most.getValue()))
          .orElse(NONE);
    }

    private static Commonest read(Header header, String key) {
      return new Commonest(header.property(key), number(header.property(key + COUNT)));
    }

    private void put(String key, Map<String, String> properties) {
      if (count > 0) {
        properties.put(key, name);
        properties.put(key + COUNT, Long.toString(count));
      }
    }
  }

  public Descriptors {
    Map<String, Long> sorted = new LinkedHashMap<>();
    kinds.entrySet().stream()
        .sorted(COMMONEST_FIRST)
        .forEachOrdered(kind -> sorted.put(kind.getKey(), kind.getValue()));
    kinds = Collections.unmodifiableMap(sorted);
  }

  /** Empty unless it is a dump of a live process whose descriptors could be listed. */
  public static Optional<Descriptors> of(Header header) {
    Map<String, Long> kinds = new HashMap<>();
    header
        .properties()
        .forEach(
            (key, value) -> {
              if (key.startsWith(KIND)) {
                kinds.put(key.substring(KIND.length()), number(value));
              }
            });
    return kinds.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Descriptors(
                number(header.property(LIMIT)),
                kinds,
                Commonest.read(header, FILE),
                Commonest.read(header, PEER),
                number(header.property(CLOSE_WAIT)),
                Commonest.read(header, CLOSE_WAIT_PEER)));
  }

  public long total() {
    return kinds.values().stream().mapToLong(Long::longValue).sum();
  }

  public Map<String, String> toProperties() {
    Map<String, String> properties = new HashMap<>();
    kinds.forEach((kind, count) -> properties.put(KIND + kind, count.toString()));
    properties.put(LIMIT, Long.toString(limit));
    properties.put(CLOSE_WAIT, Long.toString(closeWait));
    file.put(FILE, properties);
    peer.put(PEER, properties);
    closeWaitPeer.put(CLOSE_WAIT_PEER, properties);
    return properties;
  }

  static long number(String text) {
    return text.matches("\\d{1,18}") ? Long.parseLong(text) : 0;
  }
}
