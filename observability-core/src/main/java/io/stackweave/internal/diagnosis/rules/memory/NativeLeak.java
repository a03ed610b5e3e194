package io.stackweave.internal.diagnosis.rules.memory;

import io.stackweave.Event;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Site;
import io.stackweave.internal.diagnosis.evidence.Stacks;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.internal.resident.account.Growth;
import io.stackweave.internal.resident.account.MemoryAccount;
import io.stackweave.internal.resident.account.Part;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Memory outside the Java heap is taken and not given back. */
public final class NativeLeak implements Rule {
  /** A gigabyte an hour. The JIT and the collector's tables swing by less once they are warm. */
  private static final double LEAST_BYTES_A_SECOND = 300 << 10;

  private static final long LEAST_BYTES = 2 << 20;

  /** A heap that seldom fills lets dropped buffers pile up, until they are a trouble too. */
  private static final long MUCH_GARBAGE = 128 << 20;

  private static final List<Part> LEAKING =
      List.of(Part.DIRECT_BUFFERS, Part.MALLOC_USED, Part.MALLOC, Part.UNKNOWN);

  /** The JVM frees what it takes to compile, to collect and to load classes, or counts it apart. */
  private static final Pattern THE_JVMS_OWN =
      Pattern.compile(
          "CompileBroker::\\w+|ClassFileParser::\\w+|KlassFactory::\\w+|JVM_StartThread");

  private static final Pattern NOT_SAMPLED = Pattern.compile("\\[gap: not sampled]");

  /** The JIT gives its memory back within seconds, so what grows for so long is another's. */
  private static final Duration LONG_LOOK = Duration.ofMinutes(1);

  @Override
  public Set<Event> wants(Evidence evidence) {
    if (!grows(evidence)) {
      return Set.of();
    }
    return fastest(growth(evidence)) == Part.DIRECT_BUFFERS
            && evidence.profiles(Event.RETAINED).size() < 2
            && HeapFull.canRead(evidence)
        ? Set.of(Event.NATIVE_LIVE, Event.RETAINED)
        : Set.of(Event.NATIVE_LIVE);
  }

  @Override
  public List<Finding> find(Evidence evidence) {
    if (!grows(evidence)) {
      return List.of();
    }
    Growth growth = growth(evidence);
    Part part = fastest(growth);
    boolean garbage = part == Part.DIRECT_BUFFERS && areBuffersGarbage(evidence);
    boolean harms = !garbage || growth.after().bytes(part) >= MUCH_GARBAGE;
    Stacks kept = evidence.profile(Event.NATIVE_LIVE);
    Optional<Site> taker =
        kept == null
            ? Optional.empty()
            : kept.heaviest(kept.through(THE_JVMS_OWN).negate())
                .filter(site -> isFast(site.weight(), site.recording().header().durationNanos()));
    if (kept != null && taker.isEmpty() && isExplained(kept, evidence)) {
      return List.of();
    }
    boolean sure = taker.isPresent() || growth.duration().compareTo(LONG_LOOK) >= 0;
    Finding finding =
        new Finding(
                Kind.NATIVE_LEAK,
                sure && harms ? Severity.WARNING : Severity.NOTE,
                (part == Part.DIRECT_BUFFERS ? "Direct buffers are" : "Native memory is")
                    + (garbage
                        ? " dropped, and freed only by a later collection"
                        : " taken and not given back")
                    + taker.map(site -> ", most of it by " + site).orElse("")
                    + ".")
            .because(
                "The part "
                    + part
                    + " grew by "
                    + Wording.size(growth.bytes(part))
                    + " in "
                    + Wording.time(growth.duration().toNanos())
                    + ", to "
                    + Wording.size(growth.after().bytes(part))
                    + ".");
    taker.ifPresent(
        site -> {
          finding.because(
              "Of what it took in "
                  + Wording.time(site.recording().header().durationNanos())
                  + " through "
                  + site.call()
                  + ", "
                  + Wording.size(site.weight())
                  + " stayed.");
          // A file or a thread that is left open there takes its native memory along.
          finding.blaming(site.method());
          site.methods().forEach(finding::at);
          finding.shownIn(site.recording(), site.method());
        });
    if (kept != null && taker.isEmpty()) {
      finding.because("The profile did not see who takes it.");
      kept.recording().header().notes().forEach(finding::because);
    }
    return List.of(
        finding.next(evidence.profileCommand(Event.NATIVE_LIVE, "-d 2m -o native.html")));
  }

  /** Whether the JVM's own blocks, which the profile saw, make up what grew meanwhile. */
  private static boolean isExplained(Stacks kept, Evidence evidence) {
    List<Growth> steps = evidence.growths();
    long seen = kept.weight(kept.through(NOT_SAMPLED).negate());
    return bytes(steps.get(steps.size() - 1)) - seen < 2 * LEAST_BYTES;
  }

  private static Growth growth(Evidence evidence) {
    List<MemoryAccount> accounts = evidence.accounts();
    return accounts.get(accounts.size() - 1).since(accounts.get(0));
  }

  private static Part fastest(Growth growth) {
    return Collections.max(LEAKING, Comparator.comparingLong(growth::bytes));
  }

  /** Whether two readings of the heap show that those which are reachable do not grow. */
  private static boolean areBuffersGarbage(Evidence evidence) {
    return HeapReadings.of(evidence)
        .filter(
            heap ->
                !isFast(
                    heap.after().totals().nativeBytes() - heap.before().totals().nativeBytes(),
                    heap.nanos()))
        .isPresent();
  }

  /** Between each two of the first three accounts; later ones are too close to tell. */
  private static boolean grows(Evidence evidence) {
    List<Growth> steps = evidence.growths().stream().limit(2).toList();
    return !steps.isEmpty()
        && bytes(steps.get(0)) >= LEAST_BYTES
        && steps.stream().allMatch(step -> isFast(bytes(step), step.duration().toNanos()));
  }

  private static long bytes(Growth growth) {
    return LEAKING.stream().mapToLong(growth::bytes).sum();
  }

  private static boolean isFast(long bytes, long nanos) {
    return bytes >= LEAST_BYTES_A_SECOND * nanos / 1e9;
  }
}
