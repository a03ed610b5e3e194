package io.stackweave.internal.diagnosis.rules.waiting;

import io.stackweave.internal.diagnosis.evidence.Activity;
import io.stackweave.internal.diagnosis.evidence.Doing;
import io.stackweave.internal.diagnosis.evidence.DumpedThreads;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Site;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.output.waits.Backlog;
import java.util.List;
import java.util.Optional;

/** Tasks wait for an executor's threads longer than it takes to run them. */
public final class QueueBacklog implements Rule {
  /** Each thread has this many tasks ahead of a new one, so most of a task's time is waiting. */
  private static final double LEAST_TASKS_A_WORKER = 1.5;

  private static final double LEAST_TASKS = 3;

  @Override
  public List<Finding> find(Evidence evidence) {
    Activity activity = evidence.activity();
    if (activity == null) {
      return List.of();
    }
    return Backlog.allOf(activity.stacks().recording()).stream()
        .filter(queue -> queue.length() >= LEAST_TASKS)
        .filter(queue -> queue.length() >= LEAST_TASKS_A_WORKER * queue.workers().size())
        .map(queue -> describe(queue, activity, evidence))
        .toList();
  }

  private static Finding describe(Backlog queue, Activity activity, Evidence evidence) {
    List<DumpedThreads> dumps = evidence.dumps();
    long before = dumps.isEmpty() ? 0 : lengthIn(dumps.get(0), queue);
    long after = dumps.isEmpty() ? 0 : lengthIn(dumps.get(dumps.size() - 1), queue);
    boolean grows = after > 1.2 * before + LEAST_TASKS;
    Optional<Site> work = activity.whereAre(queue.workers());
    boolean computes =
        work.filter(site -> site.mostly(sample -> activity.doing(sample) == Doing.RUNNING))
            .isPresent();
    boolean awaited =
        work.filter(Site::servesRequests).isPresent()
            || activity.sites(Doing.RESULT).stream().anyMatch(Site::servesRequests);
    // A batch job queues its work ahead on purpose, and keeps its threads computing or catches up.
    boolean isBatch = !grows && !awaited && (computes || after < 0.8 * before);
    String task = queue.tasks().get(0).method();
    Finding finding =
        new Finding(
            Kind.QUEUE_BACKLOG,
            isBatch ? Severity.NOTE : Severity.WARNING,
            "Tasks wait for the threads "
                + queue.pool()
                + ": "
                + Words.about(queue.length(), "task")
                + " for "
                + Wording.count(queue.workers().size(), "thread")
                + (grows
                    ? ", and the queue grew from "
                        + Words.number(before)
                        + " to "
                        + Words.number(after)
                        + "."
                    : "."));
    if (!task.startsWith("[")) {
      finding.because("Most of them will run " + task + ".").at(task);
    }
    work.ifPresent(
        site -> {
          finding.because(
              "The threads are mostly in "
                  + site
                  + (site.call().isEmpty() ? "." : ", which calls " + site.call() + "."));
          finding.blaming(site.method());
          site.methods().forEach(finding::at);
        });
    if (isBatch) {
      finding.because("It does not grow. If this is a batch of work, nothing is wrong.");
    }
    return finding
        .shownIn(activity.stacks().recording(), activity.hasTime() ? "[queued" : "")
        .next("Give the executor more threads, or make its tasks quicker.");
  }

  private static long lengthIn(DumpedThreads dump, Backlog queue) {
    return Backlog.allOf(dump.recording()).stream()
        .filter(other -> other.pool().equals(queue.pool()))
        .mapToLong(other -> Math.round(other.length()))
        .sum();
  }
}
