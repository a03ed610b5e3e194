package io.stackweave.internal.diagnosis.rules.process;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.properties.Troubles;
import io.stackweave.internal.diagnosis.evidence.DumpedThreads;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.evidence.Site;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.text.Names;
import java.util.List;
import java.util.Optional;

/** The JVM died of a signal or a fatal error, as its core file or its log shows. */
public final class Crash implements Rule {
  @Override
  public List<Finding> find(Evidence evidence) {
    DumpedThreads dump = evidence.dump();
    if (dump == null) {
      return List.of();
    }
    return dump.recording().samples().stream()
        .filter(sample -> dump.stacks().thread(sample).properties().containsKey(Troubles.CRASHED))
        .map(sample -> describe(sample, dump).next(evidence.command("dump", "")))
        .toList();
  }

  private static Finding describe(Sample sample, DumpedThreads dump) {
    Location thread = dump.stacks().thread(sample);
    Optional<Site> site = dump.siteOf(thread);
    Finding finding =
        new Finding(
            Kind.CRASH,
            Severity.CRITICAL,
            "The JVM crashed of "
                + thread.properties().get(Troubles.CRASHED)
                + ", on the thread \""
                + thread.name()
                + "\""
                + site.map(line -> " in " + line).orElse("")
                + ".");
    site.ifPresent(line -> line.methods().forEach(finding::at));
    Frame top = faultingFrame(dump.stacks().stack(sample));
    if (top.kind() == FrameKind.NATIVE) {
      String library = Code.module(top).isEmpty() ? "" : " of " + Code.module(top);
      finding.because("It happened in " + Names.withLine(top) + library + ".").at(top.name());
    }
    thread
        .properties()
        .getOrDefault(Troubles.CRASH_DETAILS, "")
        .lines()
        .limit(1)
        .forEach(
            line ->
                finding.because("The signal says that " + line.replaceFirst("^\\w+: ", "") + "."));
    return finding.shownIn(dump.recording(), site.map(Site::method).orElse(""));
  }

  /** In a core file, the JVM's handler and its report lie above the frame that faulted. */
  private static Frame faultingFrame(List<Frame> leafFirst) {
    int above = -1;
    for (int i = 0; i + 1 < leafFirst.size(); i++) {
      above =
          leafFirst.get(i).name().matches("\\[signal.*|__restore_rt|__kernel_rt_sigreturn")
              ? i
              : above;
    }
    return leafFirst.get(above + 1);
  }
}
