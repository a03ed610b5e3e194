package io.stackweave.internal.definitions;

import io.stackweave.Event;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a capture says of itself.
 *
 * @param startNanos since the epoch. Every sample lies from here to before the duration's end.
 * @param lost the weight of the samples that could not be recorded
 * @param processCpuNanos the CPU time that the process used during a CPU profile; otherwise -1
 * @param reason why it was taken, or empty
 * @param notes what a reader should know about its limits
 * @param vm the JVM's name and version
 * @param properties what else is known of it. Every lossless format keeps them as they are.
 */
public record Header(
    long id,
    InterruptGenerator generator,
    long startNanos,
    long durationNanos,
    long lost,
    long processCpuNanos,
    String reason,
    List<String> notes,
    String host,
    long pid,
    String vm,
    Map<String, String> properties) {
  /** The property with the globs that chose its threads, if any did. */
  public static final String THREADS = "threads";

  /** The property with the packages that a user has called the application's, if any. */
  public static final String APPLICATION = "application";

  /** The property of a capture that was read from a format with no times for its samples. */
  public static final String UNTIMED = "untimed";

  /** The property with the bytes that a live profile leaves out, since they may be garbage. */
  public static final String NOT_KNOWN_LIVE = "not-known-live-bytes";

  /** The property of a slice, which leaves out some of its capture's samples. */
  public static final String SLICED = "sliced";

  public Header {
    notes = List.copyOf(notes);
    properties = Collections.unmodifiableMap(new TreeMap<>(properties));
  }

  public Header(
      long id,
      InterruptGenerator generator,
      long startNanos,
      long durationNanos,
      long lost,
      long processCpuNanos,
      String reason,
      List<String> notes,
      String host,
      long pid,
      String vm) {
    this(
        id,
        generator,
        startNanos,
        durationNanos,
        lost,
        processCpuNanos,
        reason,
        notes,
        host,
        pid,
        vm,
        Map.of());
  }

  /** Empty if it is not set. */
  public String property(String name) {
    return properties.getOrDefault(name, "");
  }

  public Header withProperties(Map<String, String> added) {
    Map<String, String> merged = new TreeMap<>(properties);
    merged.putAll(added);
    return withOnly(merged);
  }

  public Header withRootSpans(RootSpans roots) {
    return withOnly(roots.replaceIn(properties));
  }

  private Header withOnly(Map<String, String> merged) {
    return new Header(
        id,
        generator,
        startNanos,
        durationNanos,
        lost,
        processCpuNanos,
        reason,
        notes,
        host,
        pid,
        vm,
        merged);
  }

  public Header withNote(String note) {
    List<String> all = Stream.concat(notes.stream(), Stream.of(note)).distinct().toList();
    return new Header(
        id,
        generator,
        startNanos,
        durationNanos,
        lost,
        processCpuNanos,
        reason,
        all,
        host,
        pid,
        vm,
        properties);
  }

  public Header withoutTimes() {
    return withProperties(Map.of(UNTIMED, "true"));
  }

  /** Whether it leaves out threads or time on purpose. */
  public boolean isPart() {
    return properties.containsKey(SLICED) || properties.containsKey(THREADS);
  }

  public boolean hasTimes() {
    return !properties.containsKey(UNTIMED);
  }

  public Event event() {
    return generator.event();
  }
}
