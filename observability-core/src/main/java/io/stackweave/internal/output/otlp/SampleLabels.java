package io.stackweave.internal.output.otlp;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Queue;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.RootSpans;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.output.otlp.Shape.Threads;
import io.stackweave.internal.output.protobuf.ProfileType;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The attributes of samples. A store makes a series of each set of them, so they are rationed. */
final class SampleLabels {
  static final int BUSIEST = 200;
  static final int BUSIEST_ROOT_SPANS = 50;
  private static final int NO_THREAD = -1;

  /** All that a sample's attributes depend on. */
  record Subject(int location, ThreadState state, long virtualThreadId, String rootSpan) {}

  private final Recording recording;
  private final Threads threads;
  private final Map<String, Object> common;
  private final BitSet named = new BitSet();

  /** For each location, the one whose labels it gets. */
  private final int[] rows;

  private final RootSpans roots;
  private final Set<String> namedRoots;
  private int unnamed;

  SampleLabels(Recording recording, Shape shape) {
    this.recording = recording;
    threads = shape.threads();
    common = shape.resourceOnSamples() ? new TreeMap<>(shape.resource()) : Map.of();
    rows = rowsOf(recording.definitions().locations());
    roots = RootSpans.of(recording.header());
    namedRoots =
        roots.weightsIn(recording).keySet().stream()
            .limit(BUSIEST_ROOT_SPANS)
            .collect(Collectors.toSet());
    if (threads == Threads.ALL) {
      named.set(0, recording.definitions().locations().size());
    } else if (threads == Threads.BUSIEST) {
      nameTheBusiest();
    }
  }

  Subject subject(Sample sample) {
    int row = rows[sample.location()];
    boolean queued = recording.definitions().locations().get(row).isQueue();
    return new Subject(
        named.get(row) || queued ? row : NO_THREAD,
        sample.state(),
        threads == Threads.ALL ? sample.virtualThreadId() : 0,
        rootSpanOf(sample));
  }

  Map<String, Object> of(Subject subject) {
    Map<String, Object> labels = new LinkedHashMap<>(common);
    Event event = recording.header().event();
    if (!subject.rootSpan().isEmpty()) {
      labels.put("stackweave.root_span", subject.rootSpan());
    }
    String memory = ProfileType.of(event).memory();
    Location thread =
        subject.location() == NO_THREAD
            ? null
            : recording.definitions().locations().get(subject.location());
    if (thread != null && thread.isQueue()) {
      labels.put("stackweave.queue", Virtual.sharedName(Queue.of(thread.properties()).pool()));
      return labels;
    }
    if (!memory.isEmpty()) {
      labels.put("stackweave.memory", memory);
    } else if (subject.state() == ThreadState.HOLDING) {
      labels.put("stackweave.lock.holder", true);
    } else if (event != Event.CPU && subject.state() != ThreadState.UNKNOWN) {
      labels.put("jvm.thread.state", subject.state().name().toLowerCase(Locale.ROOT));
    }
    if (thread != null && isPooled(thread)) {
      labels.put("thread.name", Virtual.sharedName(thread.name()));
    } else if (thread != null) {
      labels.put("thread.name", thread.name());
      if (thread.tid() != 0 || !thread.isVirtual()) {
        labels.put("stackweave.thread.tid", thread.tid());
      }
      // A row that virtual threads share has no id, but each of its samples has one.
      long id =
          thread.isVirtual() && thread.javaId() == 0 ? subject.virtualThreadId() : thread.javaId();
      if (id != 0) {
        labels.put("thread.id", id);
      }
      if (subject.virtualThreadId() != 0) {
        labels.put("stackweave.virtual_thread.id", subject.virtualThreadId());
      }
    } else if (threads == Threads.BUSIEST) {
      labels.put("thread.name", "[other threads]");
    }
    return labels;
  }

  /** What was left out. */
  List<String> notes() {
    return unnamed == 0
        ? List.of()
        : List.of(
            "The "
                + BUSIEST
                + " busiest threads are named; "
                + unnamed
                + " more are shown as one.");
  }

  private String rootSpanOf(Sample sample) {
    String name = roots.nameOf(sample);
    return name.isEmpty() || namedRoots.contains(name) ? name : RootSpans.OTHERS;
  }

  /** Each request has a new virtual thread, so its name and id would each time be a new series. */
  private boolean isPooled(Location thread) {
    return thread.isVirtual() && threads != Threads.ALL;
  }

  private int[] rowsOf(List<Location> locations) {
    Map<String, Integer> pools = new HashMap<>();
    int[] found = new int[locations.size()];
    for (int i = 0; i < found.length; i++) {
      Location thread = locations.get(i);
      Integer first =
          isPooled(thread) ? pools.putIfAbsent(Virtual.sharedName(thread.name()), i) : null;
      found[i] = first == null ? i : first;
    }
    return found;
  }

  private void nameTheBusiest() {
    long[] weights = new long[recording.definitions().locations().size()];
    for (Sample sample : recording.samples()) {
      weights[rows[sample.location()]] += sample.weight();
    }
    List<Integer> sampled =
        IntStream.range(0, weights.length)
            .filter(location -> weights[location] > 0)
            .filter(location -> !recording.definitions().locations().get(location).isQueue())
            .boxed()
            .sorted(Comparator.comparingLong(location -> -weights[location]))
            .toList();
    sampled.stream().limit(BUSIEST).forEach(named::set);
    unnamed = sampled.size() - named.cardinality();
  }
}
