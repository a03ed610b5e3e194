package io.stackweave.agent.internal.input.dump;

import static java.util.stream.Collectors.joining;

import io.stackweave.Event;
import io.stackweave.agent.internal.input.file.Input;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.definitions.properties.Troubles;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.analysis.IdleThreads;
import io.stackweave.internal.output.text.Wording;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Several snapshots of one JVM, from any kind of file. */
public final class DumpSeries {
  private static final int MOST_NAMED = 10;

  /** A thread that only waits still uses a little, to answer dumps and to try its lock again. */
  private static final long IDLE_CPU_NANOS = 2_000_000, IDLE_SHARE = 2000;

  /** A thread in one dump. */
  private record Seen(Recording dump, Sample sample) {
    Location thread() {
      return dump.definitions().locations().get(sample.location());
    }

    /** What every kind of dump shows alike: no native frames, and none that the JDK may hide. */
    List<String> place() {
      return dump.definitions().stack(sample.context()).stream()
          .filter(frame -> Code.isWrittenJava(frame) && !isHidden(frame))
          .map(frame -> frame.name() + ":" + frame.source().line())
          .toList();
    }

    boolean isLike(Seen later, List<String> place) {
      int tid = thread().tid();
      return (tid == later.thread().tid() || tid == 0 || later.thread().tid() == 0)
          && (sample.state() == later.sample.state()
              || sample.state() == ThreadState.UNKNOWN
              || later.sample.state() == ThreadState.UNKNOWN)
          && place().equals(place);
    }
  }

  private final List<Recording> dumps;
  private final Recording last;

  /** They are put in order of time, if all tell theirs. */
  public DumpSeries(List<Recording> snapshots) {
    List<Long> pids =
        snapshots.stream().map(d -> d.header().pid()).filter(pid -> pid != 0).distinct().toList();
    if (pids.size() > 1) {
      throw new IllegalArgumentException(
          "The dumps are of several processes, " + pids + "; give those of one at a time");
    }
    dumps = new ArrayList<>(snapshots);
    if (isTimed()) {
      dumps.sort(Comparator.comparingLong(dump -> dump.header().startNanos()));
    }
    last = dumps.get(dumps.size() - 1);
  }

  /** The last dump, with a mark on each thread that has had its stack since an earlier one. */
  public Recording unmoved() {
    List<Map<Object, Seen>> earlier =
        dumps.subList(0, dumps.size() - 1).stream().map(DumpSeries::threadsOf).toList();
    Predicate<Sample> idle =
        IdleThreads.in(
            new Recording(header(Event.WALL, List.of()), last.definitions(), last.samples()));
    Map<Integer, String> marks = new HashMap<>();
    Map<String, List<Location>> findings = new LinkedHashMap<>();
    int moved = 0;
    int resting = 0;
    for (Map.Entry<Object, Seen> thread : threadsOf(last).entrySet()) {
      Seen now = thread.getValue();
      List<String> place = now.place();
      if (place.isEmpty()) {
        continue;
      }
      Seen since = now;
      int count = 1;
      for (; count <= earlier.size(); count++) {
        Seen before = earlier.get(earlier.size() - count).get(thread.getKey());
        if (before == null || !before.isLike(now, place)) {
          break;
        }
        since = before;
      }
      if (count == 1) {
        moved++;
      } else if (idle.test(now.sample())) {
        resting++;
      } else {
        String finding = describe(since, now, count);
        marks.put(now.sample().location(), finding);
        findings.computeIfAbsent(finding, first -> new ArrayList<>()).add(now.thread());
      }
    }
    return marked(marks, notes(findings, moved, resting));
  }

  /** Every dump as one sample of each of its threads. */
  public Recording asProfile() {
    Definitions.Builder definitions = new Definitions.Builder();
    Map<Location, Integer> threads = new HashMap<>();
    Samples samples = new Samples();
    long start = isTimed() ? dumps.get(0).header().startNanos() : 0;
    for (Recording dump : dumps) {
      for (Sample sample : dump.samples()) {
        Location was = dump.definitions().locations().get(sample.location());
        Location thread =
            was.isVirtual()
                ? Virtual.PLAIN.toLocation(was.name(), 0, was.javaId())
                : new Location(was.name(), was.tid(), was.javaId(), was.daemon(), 0, -1, Map.of());
        samples.append(
            isTimed() ? dump.header().startNanos() : 0,
            threads.computeIfAbsent(thread, definitions::location),
            definitions.stack(dump.definitions().stack(sample.context())),
            sample.weight(),
            sample.state());
      }
    }
    Set<String> notes = notesOfAll();
    notes.add("Each of " + Wording.count(dumps.size(), "dump") + " is one sample of its threads.");
    Header header = header(Event.WALL, start, spanFrom(dumps.get(0)) + 1, List.copyOf(notes));
    return new Recording(isTimed() ? header : header.withoutTimes(), definitions.build(), samples);
  }

  private String describe(Seen since, Seen now, int count) {
    long span = spanFrom(since.dump());
    long cpu =
        since.thread().cpuNanos() < 0 ? 0 : now.thread().cpuNanos() - since.thread().cpuNanos();
    String which = (count == dumps.size() ? "in all " : "in the last ") + count + " dumps";
    String when = which + (span > 0 ? ", over " + Wording.time(span) : "");
    return cpu > IDLE_CPU_NANOS + span / IDLE_SHARE
        ? "running, but at the same place " + when
        : "not moved " + when;
  }

  private List<String> notes(Map<String, List<Location>> findings, int moved, int resting) {
    List<String> notes = new ArrayList<>();
    findings.entrySet().stream()
        .sorted(Comparator.comparing(finding -> !finding.getKey().contains(" in all ")))
        .forEach(
            finding -> {
              List<Location> threads = finding.getValue();
              String names =
                  threads.stream().limit(MOST_NAMED).map(DumpSeries::name).collect(joining(", "));
              int more = threads.size() - MOST_NAMED;
              notes.add(
                  Wording.count(threads.size(), "thread")
                      + " "
                      + finding.getKey()
                      + ": "
                      + (more > 0 ? names + " and " + more + " more." : names + "."));
            });
    notes.add(
        "This is the last of "
            + dumps.size()
            + " dumps; --event wall shows the stacks of all. Since the one before, "
            + Wording.count(moved, "Java thread")
            + " moved or began, and "
            + resting
            + " only waited for work.");
    notes.addAll(notesOfAll());
    return notes;
  }

  private Recording marked(Map<Integer, String> marks, List<String> notes) {
    Definitions.Builder definitions = new Definitions.Builder();
    List<Location> threads = last.definitions().locations();
    for (int id = 0; id < threads.size(); id++) {
      String mark = marks.get(id);
      definitions.location(
          threads.get(id).withProperties(mark == null ? Map.of() : Map.of(Troubles.UNMOVED, mark)));
    }
    // In the same order, the frames and contexts keep their ids.
    last.definitions().frames().forEach(definitions::frame);
    for (int context = 0; context < last.definitions().contextCount(); context++) {
      definitions.context(last.definitions().parent(context), last.definitions().frameId(context));
    }
    return new Recording(header(Event.SNAPSHOT, notes), definitions.build(), last.samples());
  }

  /** The last one's, and what was skipped in the others. */
  private Set<String> notesOfAll() {
    Set<String> notes = new LinkedHashSet<>(last.header().notes());
    for (Recording dump : dumps) {
      dump.header().notes().stream().filter(n -> n.startsWith(Input.SKIPPED)).forEach(notes::add);
    }
    return notes;
  }

  private Header header(Event event, List<String> notes) {
    return header(event, last.header().startNanos(), last.header().durationNanos(), notes);
  }

  private Header header(Event event, long start, long duration, List<String> notes) {
    Header was = last.header();
    return new Header(
        was.id(),
        new InterruptGenerator(event, 0),
        start,
        duration,
        was.lost(),
        -1,
        was.reason(),
        notes,
        was.host(),
        was.pid(),
        was.vm(),
        was.properties());
  }

  private boolean isTimed() {
    return dumps.stream().allMatch(dump -> dump.header().startNanos() != 0);
  }

  private long spanFrom(Recording dump) {
    return isTimed() ? last.header().startNanos() - dump.header().startNanos() : 0;
  }

  /** By Java's id. What has none, as a row of virtual threads, goes by its name and stack. */
  private static Map<Object, Seen> threadsOf(Recording dump) {
    Map<Object, Seen> threads = new LinkedHashMap<>();
    for (Sample sample : dump.samples()) {
      Seen seen = new Seen(dump, sample);
      long id = seen.thread().javaId();
      threads.putIfAbsent(id != 0 ? id : List.of(seen.thread().name(), seen.place()), seen);
    }
    return threads;
  }

  private static String name(Location thread) {
    boolean unnamed = thread.name().equals(Virtual.UNNAMED) && thread.javaId() != 0;
    return unnamed ? "#" + thread.javaId() : '"' + thread.name() + '"';
  }

  private static boolean isHidden(Frame frame) {
    return frame.name().equals("java.lang.Thread.runWith")
        || frame.name().startsWith("jdk.internal.vm.Continuation.")
        || frame.name().startsWith("java.lang.VirtualThread$");
  }
}
