package io.stackweave.internal.diagnosis.rules.memory;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Site;
import io.stackweave.internal.diagnosis.evidence.Stacks;
import io.stackweave.internal.diagnosis.evidence.Trend;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.text.Wording;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Classes are defined without end, and not unloaded. */
public final class ClassLeak implements Rule {
  /** A service that has started loads a few classes a minute, as it meets rare paths. */
  private static final double LEAST_A_SECOND = 5;

  private static final int LEAST_GROWTH = 50;

  /** A full Metaspace brings a full collection for each new class, and then an error. */
  private static final double NEARLY_FULL = 0.85;

  private static final Pattern DEFINES =
      Pattern.compile("java\\.lang\\.ClassLoader\\.defineClass\\d?|.*Unsafe\\.define\\w*Class\\d?");

  /** The JVM loads a class as it first needs it, once. A leak asks for its classes itself. */
  private static final Pattern ON_FIRST_USE =
      Pattern.compile("(InterpreterRuntime|LinkResolver|ConstantPool|Runtime1)::\\w+");

  @Override
  public Set<Event> wants(Evidence evidence) {
    return growth(evidence) >= LEAST_GROWTH / 2 ? Set.of(Event.CPU) : Set.of();
  }

  @Override
  public List<Finding> find(Evidence evidence) {
    Trend loaded = evidence.trend(Counter.CLASSES_LOADED);
    Trend used = evidence.trend(Counter.METASPACE_USED);
    Trend limit = evidence.trend(Counter.METASPACE_LIMIT);
    long growth = growth(evidence);
    boolean grows =
        growth >= LEAST_GROWTH
            && 2 * growth > loaded.increase()
            && loaded.perSecond() >= LEAST_A_SECOND
            && loaded.growsSteadily();
    boolean full = used.of(limit) >= NEARLY_FULL;
    if (!grows && !full) {
      return List.of();
    }
    Optional<Site> definer = definer(evidence);
    Finding finding =
        new Finding(
            Kind.CLASS_LEAK,
            full ? Severity.CRITICAL : definer.isPresent() ? Severity.WARNING : Severity.NOTE,
            (grows ? "Classes are defined and not unloaded" : "Metaspace is nearly full")
                + definer.map(site -> ", most of them by " + site).orElse("")
                + ".");
    if (grows) {
      finding.because(
          "There are "
              + Words.number(growth)
              + " more after "
              + Wording.time(loaded.spanNanos())
              + ".");
    }
    finding.because(
        "Metaspace has "
            + Wording.size(used.last())
            + (limit.isKnown() ? " of " + Wording.size(limit.last()) : "")
            + " in use.");
    if (definer.isEmpty() && !full) {
      finding.because(
          "A JVM that is starting does that too, and so does a first diagnosis inside it. Look"
              + " again in a few minutes.");
    }
    definer.ifPresent(
        site -> {
          site.methods().forEach(finding::at);
          finding.because("It calls " + site.call() + ".").shownIn(site.recording(), site.method());
        });
    return List.of(finding.next(evidence.command("heap", "")));
  }

  private static long growth(Evidence evidence) {
    return evidence.trend(Counter.CLASSES_LOADED).increase()
        - evidence.trend(Counter.CLASSES_UNLOADED).increase();
  }

  /** Of the closest CPU profile. It must define most classes, which no line of a start does. */
  private static Optional<Site> definer(Evidence evidence) {
    List<Stacks> profiles = evidence.profiles(Event.CPU);
    if (profiles.isEmpty()) {
      return Optional.empty();
    }
    Stacks cpu = profiles.get(profiles.size() - 1);
    Predicate<Sample> defines = cpu.through(DEFINES);
    // With Stackweave's own, which the counter has too.
    long all = cpu.recording().samples().stream().filter(defines).mapToLong(Sample::weight).sum();
    return cpu.heaviest(defines.and(sample -> !isFirstUse(cpu.stack(sample))))
        .filter(site -> 2 * site.weight() >= all);
  }

  /** Whether the JVM's request lies between the application's line and the definition. */
  private static boolean isFirstUse(List<Frame> leafFirst) {
    Frame below = null;
    for (Frame frame : leafFirst) {
      if (Code.isApplication(frame) && below != null) {
        return ON_FIRST_USE.matcher(below.name()).matches();
      }
      below = frame.kind() == FrameKind.STUB ? below : frame;
    }
    return false;
  }
}
