package io.stackweave.internal.diagnosis;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.diagnosis.evidence.Evidence;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Rule;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.diagnosis.finding.Words;
import io.stackweave.internal.diagnosis.rules.cpu.CodeCacheFull;
import io.stackweave.internal.diagnosis.rules.cpu.CpuStarved;
import io.stackweave.internal.diagnosis.rules.cpu.DeoptimizationStorm;
import io.stackweave.internal.diagnosis.rules.cpu.ExceptionStorm;
import io.stackweave.internal.diagnosis.rules.cpu.HotCode;
import io.stackweave.internal.diagnosis.rules.memory.AllocatorRetention;
import io.stackweave.internal.diagnosis.rules.memory.ClassLeak;
import io.stackweave.internal.diagnosis.rules.memory.GcPressure;
import io.stackweave.internal.diagnosis.rules.memory.HeapFull;
import io.stackweave.internal.diagnosis.rules.memory.HeapLeak;
import io.stackweave.internal.diagnosis.rules.memory.MemoryLimit;
import io.stackweave.internal.diagnosis.rules.memory.NativeLeak;
import io.stackweave.internal.diagnosis.rules.process.Crash;
import io.stackweave.internal.diagnosis.rules.process.DescriptorLeak;
import io.stackweave.internal.diagnosis.rules.process.SafepointStall;
import io.stackweave.internal.diagnosis.rules.process.Stopped;
import io.stackweave.internal.diagnosis.rules.process.ThreadLeak;
import io.stackweave.internal.diagnosis.rules.process.VirtualThreadLeak;
import io.stackweave.internal.diagnosis.rules.waiting.BlockedEventLoop;
import io.stackweave.internal.diagnosis.rules.waiting.Deadlock;
import io.stackweave.internal.diagnosis.rules.waiting.LockContention;
import io.stackweave.internal.diagnosis.rules.waiting.PinnedThreads;
import io.stackweave.internal.diagnosis.rules.waiting.PoolExhausted;
import io.stackweave.internal.diagnosis.rules.waiting.QueueBacklog;
import io.stackweave.internal.diagnosis.rules.waiting.SlowDownstream;
import io.stackweave.internal.diagnosis.rules.waiting.StuckThreads;
import io.stackweave.internal.output.text.Wording;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * What the rules make of some evidence.
 *
 * @param findings each cause before its symptoms, and the notes last
 * @param fine what was looked at and has no finding, with its figure
 * @param notLookedAt a sentence for each thing that the evidence cannot show
 */
public record Assessment(
    Evidence evidence, List<Finding> findings, List<String> fine, List<String> notLookedAt) {
  /** A new kind of finding is one more line here. */
  private static final List<Rule> RULES =
      List.of(
          new Crash(),
          new Deadlock(),
          new Stopped(),
          new ClassLeak(),
          new HeapLeak(),
          new HeapFull(),
          new NativeLeak(),
          new AllocatorRetention(),
          new CodeCacheFull(),
          new SafepointStall(),
          new GcPressure(),
          new PinnedThreads(),
          new DeoptimizationStorm(),
          new ExceptionStorm(),
          new PoolExhausted(),
          new LockContention(),
          new QueueBacklog(),
          new StuckThreads(),
          new SlowDownstream(),
          new BlockedEventLoop(),
          new DescriptorLeak(),
          new ThreadLeak(),
          new VirtualThreadLeak(),
          new MemoryLimit(),
          new CpuStarved(),
          new HotCode());

  public static Assessment of(Evidence evidence) {
    List<Finding> found = RULES.stream().flatMap(rule -> rule.find(evidence).stream()).toList();
    Coverage coverage = new Coverage(evidence, found);
    return new Assessment(evidence, causesFirst(found), coverage.fine(), coverage.missing());
  }

  /** The captures that would test what the rules suspect. */
  public static Set<Event> wants(Evidence evidence) {
    Set<Event> wanted = EnumSet.noneOf(Event.class);
    RULES.forEach(rule -> wanted.addAll(rule.wants(evidence)));
    return wanted;
  }

  /** The findings that are more than notes. */
  public List<Finding> troubles() {
    return findings.stream().filter(finding -> finding.severity() != Severity.NOTE).toList();
  }

  public String headline() {
    if (!troubles().isEmpty()) {
      return findings.get(0).summary();
    }
    return "No trouble was found" + (notLookedAt.isEmpty() ? "." : " in what could be looked at.");
  }

  public List<Recording> captures() {
    return evidence.captures();
  }

  /** Of the first capture. */
  public Header header() {
    return captures().get(0).header();
  }

  /** When and where, in a few words each. */
  public List<String> facts() {
    List<String> facts = new ArrayList<>();
    long nanos = evidence.spanNanos();
    facts.add(nanos < 1_000_000_000 ? "One instant" : "Watched for " + Words.roughly(nanos / 1e9));
    facts.addAll(Wording.origin(header()));
    return facts;
  }

  /** In the order of their kinds, but for where the evidence shows that one causes another. */
  private static List<Finding> causesFirst(List<Finding> found) {
    List<Finding> left = new ArrayList<>(found);
    left.sort(
        Comparator.comparing((Finding finding) -> finding.severity() == Severity.NOTE)
            .thenComparing(Finding::kind));
    List<Finding> ordered = new ArrayList<>();
    while (!left.isEmpty()) {
      addWithCauses(left.remove(0), left, ordered);
    }
    return ordered;
  }

  private static void addWithCauses(Finding finding, List<Finding> left, List<Finding> ordered) {
    for (Finding other : List.copyOf(left)) {
      if (other.causes(finding) && left.remove(other)) {
        addWithCauses(other, left, ordered);
      }
    }
    ordered.add(finding);
  }
}
