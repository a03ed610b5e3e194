package io.stackweave.internal.diagnosis;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.resident.Accountant;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a live JVM: first broadly, and then with the captures that the rules ask for. None of
 * them forces a collection or reads a value.
 */
public final class Examination {
  static final String REASON = "diagnosis";

  private static final Duration SHORTEST = Duration.ofSeconds(2);
  private static final Duration LONGEST = Duration.ofMinutes(30);

  /** The shares of the time: for the first look, for testing suspicions, and for what follows. */
  private static final int[] ROUNDS = {7, 4, 2, 1};

  private final Subject subject;
  private final Accounting accounting;
  private final Evidence.Builder seen;
  private final Set<Event> exhausted = EnumSet.noneOf(Event.class);
  private @Nullable Accountant accountant;

  /** Opens the reader of the JVM's resident memory. */
  public interface Accounting {
    Accountant open() throws IOException;
  }

  public Examination(Subject subject, Accounting accounting, Evidence.Builder seen) {
    this.subject = subject;
    this.accounting = accounting;
    this.seen = seen;
  }

  /** Refuses a duration that shows nothing, or that would keep too much. */
  public static Duration checked(Duration duration) {
    if (duration.compareTo(SHORTEST) < 0 || duration.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException(
          "The duration of a diagnosis is "
              + Wording.time(duration.toNanos())
              + "; allowed: 2s to 30m");
    }
    return duration;
  }

  /** For when the closer captures would wait for ever. */
  public void keepToTheFirstLook(String reason) {
    exhausted.addAll(EnumSet.allOf(Event.class));
    seen.refused("locks' holders, allocations and leaks", reason);
  }

  /** It ends after half of the duration if nothing is suspected. */
  public Assessment run(Duration duration) throws IOException, InterruptedException {
    long share = checked(duration).toNanos() / IntStream.of(ROUNDS).sum();
    long deadline = System.nanoTime() + duration.toNanos();
    try {
      boolean alive = glance() && !seen.build().isStopped();
      Set<Event> wanted = EnumSet.of(Event.CPU, Event.WALL);
      for (int round = 0; alive && round < ROUNDS.length && !wanted.isEmpty(); round++) {
        // On a sick machine the dumps and the naming take seconds, which later rounds give up.
        long left = Math.max(share, deadline - System.nanoTime());
        long nanos = Math.min(share * ROUNDS[round], left);
        long end = System.nanoTime() + nanos;
        subject
            .profiles(
                options(wanted, round, nanos, Math.max(left, 3 * share) + 2 * share), this::refused)
            .forEach(seen::add);
        if (round == 1) {
          // What grows needs the time, also if the captures did not.
          TimeUnit.NANOSECONDS.sleep(end - System.nanoTime());
        }
        alive = round > 1 || glance();
        wanted = suspicions(seen.build());
      }
    } finally {
      if (accountant != null) {
        accountant.close();
      }
    }
    return Assessment.of(seen.build());
  }

  /** The first dump must work. A JVM that ends later is judged by what was seen until then. */
  private boolean glance() throws IOException {
    try {
      seen.add(subject.dump());
    } catch (IOException | IllegalStateException e) {
      if (seen.isEmpty()) {
        throw e;
      }
      seen.refused("a later thread dump", String.valueOf(e.getMessage()));
      return false;
    }
    try {
      accountant = accountant == null ? accounting.open() : accountant;
      seen.add(accountant.take());
    } catch (IOException | IllegalStateException e) {
      seen.refused("native memory", String.valueOf(e.getMessage()));
    }
    return true;
  }

  /** A second CPU profile is for a line that takes little of it, so it looks closely. */
  private static List<CaptureOptions> options(Set<Event> events, int round, long nanos, long most) {
    List<CaptureOptions> all = new ArrayList<>();
    for (Event event : events) {
      CaptureOptions options =
          CaptureOptions.of(event)
              .withDuration(Duration.ofNanos(event == Event.RETAINED ? most : nanos))
              .withReason(REASON);
      all.add(round > 0 && event == Event.CPU ? options.withInterval("1ms") : options);
    }
    return all;
  }

  private void refused(Event event, String reason) {
    exhausted.add(event);
    seen.refused(
        event == Event.RETAINED ? "what holds the heap" : "the " + event + " profile", reason);
  }

  /** Each is followed up once, but the heap as often as the rules ask: they compare readings. */
  private Set<Event> suspicions(Evidence evidence) {
    Set<Event> wanted = Assessment.wants(evidence);
    wanted.removeAll(exhausted);
    wanted.stream().filter(event -> event != Event.RETAINED).forEach(exhausted::add);
    return wanted;
  }
}
