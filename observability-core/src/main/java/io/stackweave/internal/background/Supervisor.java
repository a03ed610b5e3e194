package io.stackweave.internal.background;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Hears of every failure of work in the background. It logs the first of a series, shows all in the
 * status and the meters, and says how long to wait before the next attempt. Thread-safe.
 */
public final class Supervisor {
  /** The threads that it knows from the start, so that their meters do not come and go. */
  private static final List<String> THREADS =
      List.of("walker", "symbols", "lines", "events", "history", "triggers", "export");

  private final Clock clock;
  private final Map<String, Job> jobs = new TreeMap<>();

  public Supervisor(Clock clock) {
    this.clock = clock;
    for (String thread : THREADS) {
      job(Daemons.PREFIX + thread);
    }
  }

  /** The work of the thread with this name. */
  public synchronized Job job(String thread) {
    Job job = jobs.get(thread);
    if (job == null) {
      job = new Job(thread, clock);
      jobs.put(thread, job);
    }
    return job;
  }

  /** A line for each thread that has ever failed. */
  public List<String> statusLines() {
    List<String> lines = new ArrayList<>();
    for (Job job : all()) {
      if (job.failures() > 0) {
        lines.add(job.statusLine());
      }
    }
    return lines;
  }

  /** In order of their threads' names. */
  public synchronized List<Job> all() {
    return List.copyOf(jobs.values());
  }
}
