package io.stackweave.internal.output.waits;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.RootSpans;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.SpanLink;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One of a profile's slowest traces, beside the ordinary ones: those that lasted no longer than the
 * median, among those with its root span's name if there are enough.
 *
 * @param rootSpan its name, or empty
 * @param ordinaryNanos the median
 * @param parts where its time went, over all its threads; what it has most in excess first
 */
public record SlowTrace(Trace trace, String rootSpan, long ordinaryNanos, List<Part> parts) {
  private static final int LEAST_PEERS = 5;

  /**
   * A trace's time under one call of the application.
   *
   * @param ordinaryNanos the mean of an ordinary trace
   */
  public record Part(String method, String callee, long nanos, long ordinaryNanos) {}

  private record Call(String method, String callee) {}

  /** For a profile of time, with its code's owners settled. */
  public static List<SlowTrace> slowestOf(Recording recording, int limit) {
    List<Trace> all = Trace.allOf(recording);
    RootSpans roots = RootSpans.of(recording.header());
    return all.stream().limit(limit).map(trace -> of(trace, all, roots, recording)).toList();
  }

  private static SlowTrace of(Trace trace, List<Trace> all, RootSpans roots, Recording recording) {
    String name = roots.nameOf(trace.id());
    List<Trace> alike = all.stream().filter(one -> roots.nameOf(one.id()).equals(name)).toList();
    List<Trace> peers = name.isEmpty() || alike.size() < LEAST_PEERS ? all : alike;
    long median = peers.get(peers.size() / 2).nanos();
    Map<Call, Long> own = new HashMap<>();
    Map<Call, Long> usual = new HashMap<>();
    Map<SpanLink, Map<Call, Long>> ordinary = new HashMap<>();
    peers.stream()
        .filter(one -> one.nanos() <= median)
        .forEach(one -> ordinary.put(one.id(), usual));
    sum(recording, List.of(Map.of(trace.id(), own), ordinary));
    return new SlowTrace(trace, name, median, parts(own, usual, ordinary.size()));
  }

  private static List<Part> parts(Map<Call, Long> own, Map<Call, Long> usual, int traces) {
    return own.entrySet().stream()
        .map(
            call ->
                new Part(
                    call.getKey().method,
                    call.getKey().callee,
                    call.getValue(),
                    usual.getOrDefault(call.getKey(), 0L) / traces))
        .sorted(
            Comparator.comparingLong((Part part) -> part.ordinaryNanos - part.nanos)
                .thenComparing(Part::method)
                .thenComparing(Part::callee))
        .toList();
  }

  private static void sum(Recording recording, List<Map<SpanLink, Map<Call, Long>>> groups) {
    Definitions definitions = recording.definitions();
    CallSites sites = new CallSites(definitions);
    long period = recording.header().generator().periodNanos();
    for (Sample sample : recording.samples()) {
      SpanLink span = sample.span();
      for (Map<SpanLink, Map<Call, Long>> group : groups) {
        Map<Call, Long> into = span == null ? null : group.get(Trace.idOf(span));
        if (into != null) {
          int site = sites.of(sample.context());
          site = site == NO_CONTEXT ? sample.context() : site;
          into.merge(
              new Call(definitions.frame(site).name(), sites.calledBy(site, sample.context())),
              sample.weight() * period,
              Long::sum);
        }
      }
    }
  }
}
