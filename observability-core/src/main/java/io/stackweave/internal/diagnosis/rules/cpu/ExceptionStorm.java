package io.stackweave.internal.diagnosis.rules.cpu;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Site;
import io.stackweave.internal.diagnosis.evidence.Stacks;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import java.util.List;
import java.util.regex.Pattern;

/** Exceptions are made or thrown so often that this is what the CPU goes to. */
public final class ExceptionStorm implements Rule {
  /** A twentieth of a core is some thousands of exceptions a second. */
  private static final double LEAST_CORES = 0.05;

  /** A parser that throws now and then stays far below a fifth of its program's CPU time. */
  private static final double LEAST_SHARE = 0.2;

  private static final String THROWABLE = "java.lang.Throwable.";
  private static final Pattern THROWING =
      Pattern.compile(
          "java\\.lang\\.Throwable\\.(<init>|fillInStackTrace|getOurStackTrace|printStackTrace)"
              + "|(OptoRuntime|SharedRuntime|InterpreterRuntime|Runtime1)::\\w*(xception|throw)\\w*");

  @Override
  public List<Finding> find(Evidence evidence) {
    Stacks cpu = evidence.profile(Event.CPU);
    if (cpu == null) {
      return List.of();
    }
    List<Site> sites = cpu.sites(cpu.through(THROWING));
    double cores = sites.stream().mapToDouble(Site::average).sum();
    double share = sites.stream().mapToDouble(Site::weight).sum() / Math.max(1, cpu.total());
    if (cores < LEAST_CORES || share < LEAST_SHARE) {
      return List.of();
    }
    Site site = sites.get(0);
    Site named = cpu.heaviest(sample -> !typeIn(cpu.stack(sample)).isEmpty()).orElse(site);
    String type = named.commonest(sample -> typeIn(cpu.stack(sample)));
    Finding finding =
        new Finding(
                Kind.EXCEPTION_STORM,
                Severity.WARNING,
                (type.isEmpty() ? "Exceptions are" : type + " is")
                    + " thrown over and over in "
                    + named
                    + ".")
            .because(
                "Making and throwing exceptions takes "
                    + Words.about(cores, "core")
                    + ", which is "
                    + Words.percent(share)
                    + " of the JVM's CPU time.");
    if (!named.call().isEmpty() && !named.call().endsWith(".<init>")) {
      finding.because("They come out of its call of " + named.call() + ".");
    }
    named.methods().forEach(finding::at);
    return List.of(
        finding
            .sufferedAt(named.method())
            .at(site.method())
            .shownIn(cpu.recording(), named.method())
            .next("Mend what fails there, or test for it before the call instead of catching."));
  }

  /** The class of the outermost constructor that leads to Throwable's, or empty. */
  private static String typeIn(List<Frame> leafFirst) {
    return leafFirst.stream()
        .filter(frame -> frame.kind().isJava())
        .map(Frame::name)
        .dropWhile(name -> !name.equals(THROWABLE + "<init>"))
        .takeWhile(name -> name.endsWith(".<init>"))
        .reduce((inner, outer) -> outer)
        .map(name -> name.substring(0, name.lastIndexOf('.')))
        .orElse("");
  }
}
