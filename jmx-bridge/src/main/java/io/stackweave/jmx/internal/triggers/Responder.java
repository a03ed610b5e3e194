package io.stackweave.jmx.internal.triggers;

import io.stackweave.BusyException;
import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.CaptureSummary;
import io.stackweave.Diagnosis;
import io.stackweave.Event;
import io.stackweave.Exporter;
import io.stackweave.Stackweave;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Takes a fired rule's captures, then saves and exports them. All but a diagnosis and {@link
 * #history} runs on the triggers' thread, which never waits for a profile.
 */
final class Responder {
  private static final int HISTORY = 50;
  private static final String DIAGNOSING = "stackweave-diagnosis";

  private final Stackweave stackweave;
  private final Diagnoser diagnoser;
  private final Exporter exporter;
  private final long maxDiskBytes;
  private final Map<Long, Action> awaited = new HashMap<>();
  private final Deque<String> history = new ArrayDeque<>();

  Responder(Stackweave stackweave, Diagnoser diagnoser, Exporter exporter, long maxDiskBytes) {
    this.diagnoser = diagnoser;
    this.stackweave = stackweave;
    this.exporter = exporter;
    this.maxDiskBytes = maxDiskBytes;
  }

  void fire(Action action, String reason) {
    try {
      if (action.diagnoses()) {
        Thread thread = new Thread(null, () -> diagnose(action, reason), DIAGNOSING, 0, false);
        thread.setDaemon(true);
        thread.start();
      } else {
        awaited.put(start(action.capture().withReason(reason)), action);
      }
    } catch (RuntimeException e) {
      record(Level.WARNING, reason + "; no capture was taken: " + e.getMessage());
    }
    if (stackweave.continuous() && !action.before().isZero()) {
      try {
        deliver(before(action, "before " + reason), action);
      } catch (RuntimeException e) {
        record(Level.WARNING, reason + "; the seconds before it were not kept: " + e.getMessage());
      }
    }
  }

  /** Hears of every finished capture, and delivers those that a rule started. */
  void finished(Capture capture) {
    Action action = awaited.remove(capture.id());
    if (action != null) {
      deliver(capture, action);
    }
  }

  /** No listener hears of a capture that fails, as one of the heap does when memory runs short. */
  void noteFailures() {
    for (CaptureSummary failed :
        awaited.isEmpty() ? List.<CaptureSummary>of() : stackweave.failures()) {
      if (awaited.remove(failed.id()) != null) {
        record(Level.WARNING, failed.reason() + "; the capture failed: " + failed.failure());
      }
    }
  }

  void deliver(Capture capture, Action action) {
    List<String> outcomes = new ArrayList<>();
    Level level = save(capture::save, action, outcomes) ? Level.INFO : Level.WARNING;
    if (action.export() && exporter.configured()) {
      try {
        outcomes.add("export: " + exporter.export(capture));
      } catch (RuntimeException e) {
        level = Level.WARNING;
        outcomes.add("not exported: " + e.getMessage());
      }
    }
    record(
        level,
        describe(capture)
            + ": "
            + (outcomes.isEmpty() ? "kept in memory" : String.join("; ", outcomes)));
  }

  /** On a thread of its own, since it waits for its profiles. */
  private void diagnose(Action action, String reason) {
    try {
      Diagnosis diagnosis = diagnoser.take(action.capture().duration());
      List<String> outcomes = new ArrayList<>();
      boolean fine = save(diagnosis::save, action, outcomes) && diagnosis.healthy();
      outcomes.add(0, "Diagnosis (" + reason + ")");
      record(
          fine ? Level.INFO : Level.WARNING,
          String.join("; ", outcomes) + "\n" + diagnosis.render("text").strip());
    } catch (RuntimeException | OutOfMemoryError e) {
      record(Level.WARNING, reason + "; no diagnosis was taken: " + e.getMessage());
    }
  }

  /** Says what came of each format, and returns whether all were saved. */
  private boolean save(CappedFolder.Saving content, Action action, List<String> outcomes) {
    boolean all = true;
    for (String format : action.formats()) {
      try {
        var folder =
            new CappedFolder(stackweave.outputDirectory().resolve("triggered"), maxDiskBytes);
        outcomes.add("saved as " + folder.save(content, format));
      } catch (IOException | RuntimeException e) {
        all = false;
        outcomes.add("not saved as " + format + ": " + e);
      }
    }
    return all;
  }

  void skip(Capture capture, String why) {
    record(Level.DEBUG, describe(capture) + ": kept in memory only, because of " + why);
  }

  synchronized List<String> history() {
    return List.copyOf(history);
  }

  /** An incident should leave something behind even while a person is profiling. */
  private long start(CaptureOptions options) {
    try {
      return stackweave.start(options);
    } catch (BusyException e) {
      return stackweave.start(
          CaptureOptions.of(Event.SNAPSHOT)
              .withThreads(options.threads())
              .withReason(options.reason() + "; a snapshot, since the profiler was busy"));
    }
  }

  /** The samples that best explain the rule's event, of those that continuous mode takes. */
  private Capture before(Action action, String reason) {
    List<Event> preferred =
        switch (action.capture().event()) {
          case CPU, NATIVE_ALLOC, NATIVE_LIVE, THREAD_LIVE, FD_LIVE -> List.of();
          case PAGE_FAULTS, CYCLES, INSTRUCTIONS, CACHE_MISSES, BRANCH_MISSES -> List.of();
          case ALLOC, LIVE, RETAINED -> List.of(Event.ALLOC);
          case LOCK -> List.of(Event.LOCK, Event.WALL);
          case SNAPSHOT, WALL, CONTEXT_SWITCHES -> List.of(Event.WALL);
        };
    for (Event event : preferred) {
      try {
        return stackweave.recent(event, action.before(), reason);
      } catch (IllegalStateException | IllegalArgumentException notTaken) {
        // Continuous mode takes these only if asked.
      }
    }
    return stackweave.recent(Event.CPU, action.before(), reason);
  }

  private static String describe(Capture capture) {
    return "Capture " + capture.id() + " (" + capture.event() + "; " + capture.reason() + ")";
  }

  private void record(Level level, String line) {
    synchronized (this) {
      history.addFirst(Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + line);
      if (history.size() > HISTORY) {
        history.removeLast();
      }
    }
    Log.write(level, line);
  }
}
