package io.stackweave.internal.diagnosis;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.finding.Words;
import io.stackweave.internal.resident.Accountant;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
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

  /** The shares of the time for the first look, for testing suspicions, and for finding a line. */
  private static final int[] ROUNDS = {7, 5, 2};

  private final Subject subject;
  private final Accounting accounting;
  private final Evidence.Builder seen;
  private final Set<Event> followedUp = EnumSet.noneOf(Event.class);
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
              + Words.roughly(duration.toMillis() / 1e3)
              + "; allowed: 2s to 30m");
    }
    return duration;
  }

  /** It ends after half of the duration if nothing is suspected. */
  public Assessment run(Duration duration) throws IOException {
    Duration share = checked(duration).dividedBy(IntStream.of(ROUNDS).sum());
    long deadline = System.nanoTime() + duration.toNanos();
    try {
      glance();
      Set<Event> wanted = EnumSet.of(Event.CPU, Event.WALL);
      for (int round = 0; round < ROUNDS.length && !wanted.isEmpty(); round++) {
        // On a sick machine the dumps and the naming take seconds, which later rounds give up.
        long left = Math.max(share.toNanos(), deadline - System.nanoTime());
        watch(wanted, Duration.ofNanos(Math.min(share.toNanos() * ROUNDS[round], left)), round > 0);
        glance();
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
  private void glance() throws IOException {
    try {
      seen.add(subject.dump());
    } catch (IOException | IllegalStateException e) {
      if (seen.isEmpty()) {
        throw e;
      }
      seen.refused("a later thread dump", String.valueOf(e.getMessage()));
      return;
    }
    try {
      accountant = accountant == null ? accounting.open() : accountant;
      seen.add(accountant.take());
    } catch (IOException | IllegalStateException e) {
      seen.refused("native memory", String.valueOf(e.getMessage()));
    }
  }

  private void watch(Set<Event> events, Duration duration, boolean closely) throws IOException {
    List<CaptureOptions> wanted = new ArrayList<>();
    for (Event event : events) {
      CaptureOptions options = CaptureOptions.of(event).withDuration(duration).withReason(REASON);
      wanted.add(closely && event == Event.CPU ? options.withInterval("1ms") : options);
    }
    subject
        .profiles(wanted, (event, reason) -> seen.refused("the " + event + " profile", reason))
        .forEach(seen::add);
  }

  private Set<Event> suspicions(Evidence evidence) {
    Set<Event> wanted = EnumSet.noneOf(Event.class);
    Assessment.RULES.forEach(rule -> wanted.addAll(rule.wants(evidence)));
    wanted.removeAll(followedUp);
    followedUp.addAll(wanted);
    return wanted;
  }
}
