package io.stackweave.internal.diagnosis;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.diagnosis.evidence.Activity;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Trend;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import io.stackweave.internal.output.text.Wording;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what was looked at and is fine, and what could not be looked at. */
final class Coverage {
  private final Evidence evidence;
  private final Set<Kind> found = EnumSet.noneOf(Kind.class);
  private final List<String> fine = new ArrayList<>();
  private final List<String> unseen = new ArrayList<>();

  Coverage(Evidence evidence, List<Finding> findings) {
    this.evidence = evidence;
    findings.stream()
        .filter(finding -> finding.severity() != Severity.NOTE)
        .forEach(finding -> found.add(finding.kind()));
    topic(
        "CPU",
        cpu(),
        Kind.HOT_CODE,
        Kind.CPU_STARVED,
        Kind.EXCEPTION_STORM,
        Kind.DEOPTIMIZATION_STORM);
    topic("pauses", pauses(), Kind.GC_PRESSURE, Kind.SAFEPOINT_STALL);
    topic("heap", heap(), Kind.HEAP_LEAK, Kind.HEAP_FULL);
    topic("memory", memory(), Kind.NATIVE_LEAK, Kind.ALLOCATOR_RETENTION, Kind.MEMORY_LIMIT);
    topic("classes", classes(), Kind.CLASS_LEAK);
    topic(
        "code cache",
        share(Counter.CODE_CACHE_USED, Counter.CODE_CACHE_SIZE),
        Kind.CODE_CACHE_FULL);
    topic("threads", count(Counter.THREADS_LIVE), Kind.THREAD_LEAK, Kind.PINNED_THREADS);
    topic("descriptors", count(Counter.DESCRIPTORS), Kind.DESCRIPTOR_LEAK);
    // A crash log has one thread, and only our own captures have looked into the heap.
    Activity activity = evidence.activity();
    Recording stacks = activity == null ? null : activity.stacks().recording();
    boolean threads = stacks != null && stacks.definitions().locations().size() > 1;
    boolean locks = threads || evidence.profile(Event.LOCK) != null;
    topic("locks", locks ? "" : null, Kind.DEADLOCK, Kind.LOCK_CONTENTION);
    boolean ours = stacks != null && stacks.vitals().last(Counter.UPTIME).isPresent();
    topic("pools and queues", threads && ours ? "" : null, Kind.POOL_EXHAUSTED, Kind.QUEUE_BACKLOG);
    boolean waits = evidence.profile(Event.WALL) != null;
    topic(
        "long waits",
        waits ? "" : null,
        Kind.SLOW_DOWNSTREAM,
        Kind.STUCK_THREADS,
        Kind.BLOCKED_EVENT_LOOP,
        Kind.SAFEPOINT_STALL,
        Kind.DEADLOCK);
  }

  List<String> fine() {
    return fine;
  }

  List<String> missing() {
    List<String> missing = new ArrayList<>(evidence.refusals());
    if (!unseen.isEmpty()) {
      missing.add(String.join(", ", unseen) + ", of which the captures do not tell.");
    }
    if (evidence.spanNanos() < 1_000_000_000) {
      missing.add("what grows, which one instant cannot show.");
    }
    return missing;
  }

  /** The figure is null if it is not known, and empty if there is none to give. */
  private void topic(String name, @Nullable String figure, Kind... kinds) {
    if (Stream.of(kinds).noneMatch(found::contains)) {
      if (figure == null) {
        unseen.add(name);
      } else {
        fine.add(figure.isEmpty() ? name : name + " (" + figure + ")");
      }
    }
  }

  private @Nullable String cpu() {
    return evidence.trend(Counter.CPU_USER).spanNanos() < 1_000_000_000
        ? evidence.profile(Event.CPU) == null ? null : ""
        : Words.percent(evidence.coresUsed() / evidence.cores())
            + " of "
            + Words.about(evidence.cores(), "core");
  }

  private @Nullable String pauses() {
    long nanos =
        evidence.vitals().nanos(Mark.Kind.GC) + evidence.vitals().nanos(Mark.Kind.SAFEPOINT);
    return evidence.trend(Counter.GC_PAUSE_TIME).spanNanos() < 1_000_000_000 && nanos == 0
        ? null
        : Words.percent((double) nanos / evidence.watchedNanos()) + " of the time";
  }

  private @Nullable String heap() {
    if (evidence.profile(Event.RETAINED) != null && !evidence.trend(Counter.HEAP_MAX).isKnown()) {
      return "";
    }
    Counter used =
        evidence.trend(Counter.HEAP_AFTER_GC).isKnown() ? Counter.HEAP_AFTER_GC : Counter.HEAP_USED;
    String share = share(used, Counter.HEAP_MAX);
    return share == null || used == Counter.HEAP_USED ? share : share + " after a collection";
  }

  private @Nullable String memory() {
    if (evidence.trend(Counter.CONTAINER_LIMIT).isKnown()) {
      Trend charge = evidence.trend(Counter.CONTAINER_MEMORY);
      return Words.percent(charge.of(evidence.trend(Counter.CONTAINER_LIMIT))) + " of the limit";
    }
    Trend resident = evidence.trend(Counter.RESIDENT);
    return resident.isKnown() ? Wording.size(resident.last()) + " resident" : null;
  }

  private @Nullable String classes() {
    Trend loaded = evidence.trend(Counter.CLASSES_LOADED);
    return loaded.isKnown()
        ? Words.number(loaded.last() - evidence.trend(Counter.CLASSES_UNLOADED).last())
        : null;
  }

  private @Nullable String share(Counter used, Counter limit) {
    return evidence.trend(used).isKnown() && evidence.trend(limit).isKnown()
        ? Words.percent(evidence.trend(used).of(evidence.trend(limit))) + " full"
        : null;
  }

  private @Nullable String count(Counter counter) {
    return evidence.trend(counter).isKnown() ? Words.number(evidence.trend(counter).last()) : null;
  }
}
