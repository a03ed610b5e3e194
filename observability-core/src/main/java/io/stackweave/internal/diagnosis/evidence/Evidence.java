package io.stackweave.internal.diagnosis.evidence;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.properties.Troubles;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Vitals;
import io.stackweave.internal.output.analysis.Owners;
import io.stackweave.internal.resident.account.Growth;
import io.stackweave.internal.resident.account.MemoryAccount;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** All that a diagnosis has seen of one JVM. */
public final class Evidence {
  private final List<Recording> captures;
  private final List<MemoryAccount> accounts;
  private final List<String> refusals;
  private final String file;
  private final Set<String> readers;
  private final List<DumpedThreads> dumps;
  private final List<Stacks> profiles;
  private final @Nullable Activity activity;
  private final Vitals vitals;
  private long watchedNanos;

  private Evidence(Builder seen) {
    captures = List.copyOf(seen.captures);
    accounts = List.copyOf(seen.accounts);
    refusals = List.copyOf(seen.refusals);
    file = seen.file;
    readers = seen.readers;
    dumps = captures.stream().filter(Evidence::isDump).map(DumpedThreads::new).toList();
    profiles = captures.stream().filter(one -> !isDump(one)).map(Stacks::new).toList();
    Stacks wall = profile(Event.WALL);
    DumpedThreads dump = dump();
    activity =
        wall != null
            ? new Activity(wall.recording())
            : dump == null ? null : new Activity(dump.recording());
    vitals = joinVitals();
  }

  /** In the order in which they were taken. */
  public List<Recording> captures() {
    return captures;
  }

  public List<DumpedThreads> dumps() {
    return dumps;
  }

  /** The latest. */
  public @Nullable DumpedThreads dump() {
    return dumps.isEmpty() ? null : dumps.get(dumps.size() - 1);
  }

  public List<Stacks> profiles(Event event) {
    return profiles.stream().filter(one -> one.recording().header().event() == event).toList();
  }

  /** The first. */
  public @Nullable Stacks profile(Event event) {
    return profiles(event).stream().findFirst().orElse(null);
  }

  public @Nullable Activity activity() {
    return activity;
  }

  public List<MemoryAccount> accounts() {
    return accounts;
  }

  /** From each account to the next. */
  public List<Growth> growths() {
    return IntStream.range(1, accounts.size())
        .mapToObj(i -> accounts.get(i).since(accounts.get(i - 1)))
        .toList();
  }

  public List<String> refusals() {
    return refusals;
  }

  /** Those of all captures, with each moment once. */
  public Vitals vitals() {
    return vitals;
  }

  public Trend trend(Counter counter) {
    return new Trend(vitals.series(counter));
  }

  /** The time in which marks were taken. Never 0, so that it can divide. */
  public long watchedNanos() {
    return Math.max(1, watchedNanos);
  }

  /** From the first capture's start to the last one's end. */
  public long spanNanos() {
    return captures.stream().map(Recording::header).mapToLong(Evidence::end).max().orElse(0)
        - captures.stream().mapToLong(one -> one.header().startNanos()).min().orElse(0);
  }

  /** How many cores the JVM may use; 1 if that is not known. */
  public double cores() {
    return vitals.last(Counter.CORES_ALLOWED).orElse(1000) / 1000.0;
  }

  public double coresUsed() {
    return trend(Counter.CPU_USER).share() + trend(Counter.CPU_SYSTEM).share();
  }

  /** Whether the latest dump found the whole process held. */
  public boolean isStopped() {
    DumpedThreads dump = dump();
    return dump != null && dump.recording().header().properties().containsKey(Troubles.STOPPED);
  }

  /** Whether it comes from a file. */
  public boolean isSaved() {
    return !file.isEmpty();
  }

  /** A command that also reads some files, as it is typed for this JVM. */
  public String command(String name, String options) {
    if (isSaved() && name.equals("dump") && !dumps.isEmpty() && !readers.contains(name)) {
      return "stackweave convert " + file + " threads.html";
    }
    return ("stackweave " + name + " " + (readers.contains(name) ? file : pid()) + " " + options)
        .strip();
  }

  public String profileCommand(Event event, String options) {
    return "stackweave profile "
        + pid()
        + (event == Event.CPU ? " " : " -e " + event + " ")
        + options;
  }

  /** A saved capture's JVM has most likely gone, and its id may be another's by now. */
  private String pid() {
    return file.isEmpty() ? Long.toString(captures.get(0).header().pid()) : "PID";
  }

  private Vitals joinVitals() {
    Vitals.Builder joined = new Vitals.Builder();
    long covered = Long.MIN_VALUE;
    for (Recording capture : captures) {
      Header header = capture.header();
      joined.add(capture.vitals().between(covered, Long.MAX_VALUE));
      if (!isDump(capture) && !capture.vitals().isEmpty() && end(header) > covered) {
        watchedNanos += end(header) - Math.max(covered, header.startNanos());
        covered = end(header);
      }
    }
    return joined.build();
  }

  private static long end(Header header) {
    return header.startNanos() + header.durationNanos();
  }

  private static boolean isDump(Recording recording) {
    return recording.header().event() == Event.SNAPSHOT;
  }

  /** Collects it, in order of time. */
  public static final class Builder {
    private final List<Recording> captures = new ArrayList<>();
    private final List<MemoryAccount> accounts = new ArrayList<>();
    private final Set<String> refusals = new LinkedHashSet<>();
    private String file = "";
    private Set<String> readers = Set.of();
    private String application = "";

    /** For evidence from a file, which is given as it is typed, with the commands that read it. */
    public Builder saved(String argument, String... commands) {
      file = argument;
      readers = Set.of(commands);
      return this;
    }

    /** Which packages are the application's, for the captures that are added from now on. */
    public Builder application(String packages) {
      application = packages;
      return this;
    }

    public Builder add(Recording capture) {
      Map<String, String> named =
          application.isBlank() ? Map.of() : Map.of(Header.APPLICATION, application);
      captures.add(Owners.settle(capture.withHeader(capture.header().withProperties(named))));
      return this;
    }

    public Builder add(MemoryAccount account) {
      accounts.add(account);
      return this;
    }

    public Builder refused(String what, String reason) {
      refusals.add(what + ". " + reason.replace('\n', ' '));
      return this;
    }

    public boolean isEmpty() {
      return captures.isEmpty();
    }

    public Evidence build() {
      return new Evidence(this);
    }
  }
}
