package io.stackweave.internal.diagnosis.evidence;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.properties.SingleWaits;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.analysis.IdleThreads;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What the threads that are not idle do: from a wall profile or, failing that, from a dump. */
public final class Activity {
  private static final Pattern RUNS_A_TASK =
      Pattern.compile(
          ".*(ThreadPoolExecutor\\.runWorker|ForkJoinTask\\.doExec|\\.runJob|VirtualThread\\.run)");

  private final Stacks stacks;
  private final Predicate<Sample> idle;
  private final Predicate<Sample> runsATask;
  private final SingleWaits singleWaits;

  Activity(Recording recording) {
    stacks = new Stacks(recording);
    idle = IdleThreads.in(asWall(recording));
    runsATask = stacks.through(RUNS_A_TASK);
    singleWaits = new SingleWaits(recording);
  }

  public Stacks stacks() {
    return stacks;
  }

  /** Whether it covers some time, and is not one instant. */
  public boolean hasTime() {
    return stacks.recording().header().event() == Event.WALL;
  }

  public List<Site> sites(Doing first, Doing... others) {
    Set<Doing> wanted = EnumSet.of(first, others);
    return stacks.sites(sample -> wanted.contains(doing(sample)) && !idle.test(sample));
  }

  /** Where some threads are most while they work. */
  public Optional<Site> whereAre(Collection<Location> threads) {
    Set<Long> ids = threads.stream().map(Location::javaId).collect(Collectors.toSet());
    return stacks.heaviest(
        sample -> ids.contains(stacks.thread(sample).javaId()) && isBusy(sample));
  }

  public boolean isBusy(Sample sample) {
    return !idle.test(sample) && doing(sample) != Doing.PAUSED;
  }

  /** Whether it is on a request or a task, or runs; other waits may be for anything. */
  public boolean isWorking(Sample sample) {
    Doing doing = doing(sample);
    return isBusy(sample)
        && (stacks.serves(sample)
            || doing == Doing.LOCKING
            || doing == Doing.BORROWING
            || (doing == Doing.RUNNING
                && stacks.thread(sample).isJava()
                && waitNanos(sample) == 0));
  }

  /** Of the waits in the method of another capture's site, for what that site waits for. */
  public long longestWaitLike(Site other) {
    return sites(other.doing()).stream()
        .filter(site -> site.method().equals(other.method()))
        .flatMap(site -> site.samples().stream())
        .mapToLong(this::waitNanos)
        .max()
        .orElse(0);
  }

  public Doing doing(Sample sample) {
    return stacks.doing(sample);
  }

  public boolean runsTasks(Site site) {
    return site.mostly(runsATask);
  }

  /** Whether the site is a step of some work, and not a thread's own loop. */
  public boolean isAmidWork(Site site) {
    return site.servesRequests()
        || site.mostly(
            sample ->
                stacks.stack(sample).stream()
                        .filter(
                            frame -> Code.isBeyondJdk(frame) && !frame.name().contains("lambda$"))
                        .count()
                    > 1);
  }

  /** The length of the one wait that a sample is, or 0. */
  public long waitNanos(Sample sample) {
    return singleWaits.nanos(sample);
  }

  /** Whether a wait lasted for nearly all of the look. */
  public boolean isEndless(Sample sample) {
    return hasTime() && waitNanos(sample) >= 0.9 * stacks.recording().header().durationNanos();
  }

  /** Only a wall profile has idle samples, and a dump is one that lasted for an instant. */
  private static Recording asWall(Recording recording) {
    InterruptGenerator wall = new InterruptGenerator(Event.WALL, 1);
    return recording.withHeader(new Header(0, wall, 0, 0, 0, -1, "", List.of(), "", 0, ""));
  }
}
