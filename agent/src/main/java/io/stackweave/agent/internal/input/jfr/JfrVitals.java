package io.stackweave.agent.internal.input.jfr;

import io.stackweave.agent.internal.input.jfr.parser.Sequence;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.definitions.vitals.Vitals;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The pauses that the JDK's recorder has noted, and what the heap held after them. */
final class JfrVitals {
  private static final Pattern YOUNG = Pattern.compile("DefNew|ParNew|ParallelScavenge|G1New");
  private static final Pattern FULL = Pattern.compile("SerialOld|ParallelOld|PSMarkSweep|G1Full");

  /** An event's id counts within its process. */
  private record Id(Object process, long number) {}

  private record Point(Counter counter, long timeNanos, long value) {}

  private final Map<Id, String> collections = new HashMap<>();
  private final Map<Id, Mark> reaching = new HashMap<>();
  private final List<Point> points = new ArrayList<>();

  /** With the ids that lead to the rest of what is known of them, which may be in another chunk. */
  private final List<Map.Entry<Id, Mark>> pauses = new ArrayList<>(),
      operations = new ArrayList<>();

  private long heapMax = -1;

  void read(Part part) {
    readPauses(part);
    readHeap(part);
  }

  private void readPauses(Part part) {
    for (Sequence event = part.chunk.events("jdk.GarbageCollection"); event.next(); ) {
      String name = event.text("name");
      String scope =
          YOUNG.matcher(name).matches()
              ? "young"
              : FULL.matcher(name).matches() ? "full" : "concurrent";
      String cause = event.text("cause");
      collections.put(
          new Id(part.process, event.number("gcId")),
          scope + " collection" + (cause.isEmpty() || cause.equals("No GC") ? "" : ": " + cause));
    }
    for (Sequence event = part.chunk.events("jdk.GCPhasePause"); event.next(); ) {
      pauses.add(Map.entry(new Id(part.process, event.number("gcId")), mark(event, "")));
    }
    for (Sequence event = part.chunk.events("jdk.SafepointBegin"); event.next(); ) {
      reaching.put(new Id(part.process, event.number("safepointId")), mark(event, ""));
    }
    for (Sequence event = part.chunk.events("jdk.ExecuteVMOperation"); event.next(); ) {
      if (event.number("safepoint") != 0) {
        Id id = new Id(part.process, event.number("safepointId"));
        operations.add(Map.entry(id, mark(event, event.text("operation"))));
      }
    }
  }

  private void readHeap(Part part) {
    for (Sequence event = part.chunk.events("jdk.GCHeapConfiguration"); event.next(); ) {
      heapMax = event.number("maxSize");
    }
    for (Sequence event = part.chunk.events("jdk.GCHeapSummary"); event.next(); ) {
      if (event.text("when").equals("After GC")) {
        long time = event.time(event.field("startTime"));
        points.add(new Point(Counter.HEAP_AFTER_GC, time, event.number("heapUsed")));
      }
    }
  }

  private static Mark mark(Sequence event, String detail) {
    long nanos = Math.max(0, event.nanos(event.field("duration")));
    return Mark.of(Mark.Kind.SAFEPOINT, event.time(event.field("startTime")), nanos, detail);
  }

  Vitals vitals() {
    Vitals.Builder vitals = new Vitals.Builder();
    TreeMap<Long, Mark> byStart = new TreeMap<>();
    for (Map.Entry<Id, Mark> pause : pauses) {
      long start = pause.getValue().startNanos();
      String detail = collections.getOrDefault(pause.getKey(), "");
      byStart.put(start, Mark.of(Mark.Kind.GC, start, pause.getValue().durationNanos(), detail));
    }
    byStart.values().forEach(vitals::mark);
    for (Map.Entry<Id, Mark> entry : operations) {
      Mark operation = entry.getValue();
      Mark wait = reaching.remove(entry.getKey());
      long reach = wait == null ? 0 : wait.durationNanos();
      long start = operation.startNanos() - reach;
      Map.Entry<Long, Mark> nearest = byStart.floorEntry(operation.endNanos());
      if (nearest == null || nearest.getValue().endNanos() < operation.startNanos()) {
        long nanos = reach + operation.durationNanos();
        vitals.mark(new Mark(Mark.Kind.SAFEPOINT, start, 0, nanos, 1, reach, operation.detail()));
      } else if (reach > 0) {
        vitals.mark(
            new Mark(Mark.Kind.SAFEPOINT, start, 0, reach, 1, reach, Mark.BEFORE_COLLECTION));
      }
    }
    points.sort(Comparator.comparingLong(Point::timeNanos));
    for (Point point : points) {
      vitals.add(point.counter(), point.timeNanos(), point.value());
      if (heapMax > 0) {
        vitals.add(Counter.HEAP_MAX, point.timeNanos(), heapMax);
      }
    }
    return vitals.build();
  }
}
