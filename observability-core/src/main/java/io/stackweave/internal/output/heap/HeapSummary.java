package io.stackweave.internal.output.heap;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a capture of retained sizes knows besides its stacks. It lives in the header's properties,
 * which every lossless format keeps, and is always about the whole heap.
 *
 * @param holders the largest first; none is within another
 * @param classes those with the most bytes
 * @param duplicates the largest first
 */
public record HeapSummary(
    Totals totals, List<Holder> holders, List<ClassCount> classes, List<Duplicate> duplicates) {
  /** Begins the note on garbage, for the formats that keep no properties. */
  public static final String GARBAGE = "Left out as garbage: ";

  public static final int MAX_HOLDERS = 10;

  private static final String TOTAL = "heap.";
  private static final String HOLDER = "heap.holder.";
  private static final String CLASS = "heap.class.";
  private static final String DUPLICATE = "heap.duplicate-loader.";

  /**
   * No two of the sizes overlap.
   *
   * @param reachableBytes what no collection can free
   * @param softBytes what only soft references keep
   * @param finalizerBytes what only waits for a finalizer
   * @param garbageBytes the rest of the heap that is in use
   * @param nativeBytes what direct buffers own outside the heap
   * @param objects all but garbage
   * @param pauseNanos how long the application stood still; 0 for a file
   */
  public record Totals(
      long reachableBytes,
      long softBytes,
      long finalizerBytes,
      long garbageBytes,
      long nativeBytes,
      long objects,
      long loaders,
      long pauseNanos) {}

  /**
   * Where memory piles up.
   *
   * @param bytes with the native memory of its direct buffers
   * @param root as in {@code the static field shop.Visits.CACHE}
   * @param field the nearest one that leads to it, as {@code pkg.Class.field}; empty for none
   * @param sentence as the report has it, without a full stop
   * @param path its frames, root first
   */
  public record Holder(long bytes, String root, String field, String sentence, List<String> path) {}

  /** The objects of one class, with their own bytes. */
  public record ClassCount(String name, long objects, long bytes) {}

  /**
   * Class loaders that define the same class as another of their type, and are kept alike.
   *
   * @param example one such class
   * @param root what keeps them, in words
   * @param path a shortest one from that root
   */
  public record Duplicate(
      String loader, String example, long count, long bytes, String root, List<String> path) {}

  /** Empty if the recording is of another event, or came through a format that has only stacks. */
  public static Optional<HeapSummary> of(Recording recording) {
    Header header = recording.header();
    if (header.event() != Event.RETAINED) {
      return Optional.empty();
    }
    ToLongFunction<String> total = name -> Long.parseLong(header.property(TOTAL + name));
    try {
      return Optional.of(
          new HeapSummary(
              new Totals(
                  total.applyAsLong("reachable-bytes"),
                  total.applyAsLong("soft-bytes"),
                  total.applyAsLong("finalizer-bytes"),
                  total.applyAsLong("garbage-bytes"),
                  total.applyAsLong("native-bytes"),
                  total.applyAsLong("objects"),
                  total.applyAsLong("loaders"),
                  total.applyAsLong("pause-nanos")),
              rows(header, HOLDER, HeapSummary::holder),
              rows(
                  header, CLASS, row -> new ClassCount(row.get(0), number(row, 1), number(row, 2))),
              rows(header, DUPLICATE, HeapSummary::duplicate)));
    } catch (NumberFormatException | IndexOutOfBoundsException absentOrDamaged) {
      return Optional.empty();
    }
  }

  /** The sentence that the report leads with, without a full stop. */
  public String lead() {
    return holders.isEmpty() ? "Nothing was found that a root keeps" : holders.get(0).sentence();
  }

  /** A row of a table is one property, with tabs between its cells. */
  public Map<String, String> toProperties() {
    Map<String, String> properties = new HashMap<>();
    Map.of(
            "reachable-bytes", totals.reachableBytes(),
            "soft-bytes", totals.softBytes(),
            "finalizer-bytes", totals.finalizerBytes(),
            "garbage-bytes", totals.garbageBytes(),
            "native-bytes", totals.nativeBytes(),
            "objects", totals.objects(),
            "loaders", totals.loaders(),
            "pause-nanos", totals.pauseNanos())
        .forEach((name, value) -> properties.put(TOTAL + name, value.toString()));
    put(
        properties,
        HOLDER,
        holders,
        one -> row(one.path(), one.bytes(), one.root(), one.field(), one.sentence()));
    put(properties, CLASS, classes, one -> row(List.of(), one.name(), one.objects(), one.bytes()));
    put(
        properties,
        DUPLICATE,
        duplicates,
        one -> row(one.path(), one.loader(), one.example(), one.count(), one.bytes(), one.root()));
    return properties;
  }

  private static Holder holder(List<String> row) {
    return new Holder(number(row, 0), row.get(1), row.get(2), row.get(3), rest(row, 4));
  }

  private static Duplicate duplicate(List<String> row) {
    return new Duplicate(
        row.get(0), row.get(1), number(row, 2), number(row, 3), row.get(4), rest(row, 5));
  }

  private static <T> void put(
      Map<String, String> properties, String table, List<T> rows, Function<T, String> spell) {
    for (int at = 0; at < rows.size(); at++) {
      properties.put(table + at, spell.apply(rows.get(at)));
    }
  }

  private static String row(List<String> rest, Object... cells) {
    return Stream.concat(Stream.of(cells).map(String::valueOf), rest.stream())
        .collect(Collectors.joining("\t"));
  }

  private static <T> List<T> rows(Header header, String table, Function<List<String>, T> read) {
    return IntStream.iterate(0, at -> header.properties().containsKey(table + at), at -> at + 1)
        .mapToObj(at -> read.apply(List.of(header.property(table + at).split("\t", -1))))
        .toList();
  }

  private static long number(List<String> row, int cell) {
    return Long.parseLong(row.get(cell));
  }

  private static List<String> rest(List<String> row, int from) {
    return row.stream().skip(from).toList();
  }
}
