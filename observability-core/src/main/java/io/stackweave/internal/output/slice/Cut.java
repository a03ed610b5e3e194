package io.stackweave.internal.output.slice;

import io.stackweave.internal.definitions.Globs;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.RootSpans;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.output.analysis.Focus;
import io.stackweave.internal.output.analysis.IdleThreads;
import io.stackweave.internal.output.analysis.Owners;
import io.stackweave.internal.output.analysis.Ticks;
import io.stackweave.internal.output.text.Wording;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Applies one slice to one recording. */
final class Cut {
  private final Slice slice;
  private final Recording whole;
  private final Header header;
  private final TimeRange range;
  private final Ticks ticks;
  private final boolean timed;
  private final Predicate<Sample> wanted;
  private final Predicate<Sample> idle;
  private final Predicate<Sample> inFocus;
  private final @Nullable Slow slow;

  Cut(Slice slice, Recording whole) {
    this.slice = slice;
    this.whole = whole;
    header = whole.header();
    timed = !slice.range().equals(TimeRange.ALL);
    range = slice.range().in(whole);
    ticks = new Ticks(whole);
    wanted = ofThreads().and(ofWaiters()).and(ofTrace()).and(ofRootSpan());
    boolean named = !slice.threads().isEmpty() || !header.property(Header.THREADS).isEmpty();
    boolean keepsIdle =
        slice.idle().keeps() || (named && slice.idle() == Slice.Idle.DROPPED_BY_DEFAULT);
    idle = keepsIdle ? sample -> false : IdleThreads.in(Owners.settle(whole));
    inFocus = ofFocus();
    slow =
        slice.slowerThanNanos() == 0
            ? null
            : new Slow(whole, slice.slowerThanNanos(), slice.idle() == Slice.Idle.WANTED);
  }

  Recording make(boolean narrows) {
    long chosen = weightOf(sample -> true);
    long focused = weightOf(inFocus);
    Predicate<Sample> shown = slow == null ? inFocus : inFocus.and(slow);
    // A slow trace stays whole, and the other slow waits are not idle.
    long resting = slow == null ? weightOf(inFocus.and(idle)) : 0;
    boolean dropIdle = resting > 0 && (resting < focused || slice.idle() == Slice.Idle.DROPPED);
    if (!narrows && !dropIdle) {
      return whole;
    }
    Set<String> notes = new LinkedHashSet<>(header.notes());
    whatIsChosen(notes);
    if (!slice.focus().isEmpty()) {
      notes.add(
          "Only stacks with \"" + slice.focus() + "\" are shown: " + partOf(focused, chosen) + ".");
    }
    if (slow != null) {
      notes.addAll(slow.notes(partOf(weightOf(shown), focused)));
    }
    if (dropIdle) {
      notes.add(
          "Idle threads are left out: "
              + partOf(resting, focused)
              + (slice.idle() == Slice.Idle.DROPPED ? "." : ". The option idle shows them."));
    }
    Predicate<Sample> kept = dropIdle ? inFocus.and(idle.negate()) : shown;
    long[] latest = new long[whole.definitions().locations().size()];
    Recording cut =
        whole.changing(sample -> kept.test(sample) ? inOrder(chosenPart(sample), latest) : null);
    Recording part =
        cut.withHeader(headerWith(notes).withRootSpans(RootSpans.of(header).usedBy(cut.samples())));
    if (!(slice.traceId() + slice.rootSpan()).isEmpty() || slow != null) {
      // The count of requests is of all traces, and would be taken for that of these.
      part = part.withVitals(part.vitals().without(Counter.REQUESTS));
    }
    long start = header.startNanos();
    return timed
        ? part.withVitals(part.vitals().between(start + range.fromNanos(), start + range.toNanos()))
        : part;
  }

  private @Nullable Sample chosenPart(Sample sample) {
    if (!wanted.test(sample)) {
      return null;
    }
    return timed ? range.cut(sample, ticks, header.startNanos()) : sample;
  }

  /** The rest of a heavy sample may begin a moment after its thread's next sample. */
  private @Nullable Sample inOrder(@Nullable Sample part, long[] latest) {
    if (part == null || !timed) {
      return part;
    }
    latest[part.location()] = Math.max(latest[part.location()], part.timeNanos());
    return new Sample(
        latest[part.location()],
        part.location(),
        part.context(),
        part.weight(),
        part.state(),
        part.span(),
        part.virtualThreadId());
  }

  private long weightOf(Predicate<Sample> test) {
    boolean holders = whole.showsHolders();
    long weight = 0;
    for (Sample sample : whole.samples()) {
      boolean counts =
          sample.holder() == holders
              && !whole.definitions().locations().get(sample.location()).isQueue();
      Sample part = counts && test.test(sample) ? chosenPart(sample) : null;
      weight += part == null ? 0 : part.weight();
    }
    return weight;
  }

  private String partOf(long part, long all) {
    return Wording.share(part, all) + " of " + Wording.measure(header.generator(), all);
  }

  private void whatIsChosen(Set<String> notes) {
    if (timed) {
      notes.add(
          "Only the part from "
              + TimeRange.seconds(range.fromNanos())
              + " to "
              + TimeRange.seconds(range.toNanos())
              + " of a capture of "
              + TimeRange.seconds(header.durationNanos())
              + " is shown.");
    }
    if (!slice.threads().isEmpty()) {
      String globs = '"' + String.join(",", slice.threads()) + '"';
      notes.add(
          whole.samples().stream().anyMatch(ofThreads())
              ? "Only threads that match " + globs + " are shown."
              : "No thread of the capture matches " + globs + ".");
    }
    if (!slice.waiters().isEmpty()) {
      notes.add(
          "Only the locks that \""
              + String.join(",", slice.waiters())
              + "\" waited for are shown. A holder has the time of all who waited.");
    }
    if (!slice.rootSpan().isEmpty()) {
      notes.add(
          whole.samples().stream().anyMatch(ofRootSpan())
              ? "Only traces whose root span matches \"" + slice.rootSpan() + "\" are shown."
              : "No root span of the capture matches \"" + slice.rootSpan() + "\".");
    }
    if (!slice.traceId().isEmpty()) {
      notes.add("Only the samples of trace " + slice.traceId() + " are shown.");
    }
  }

  /** The process's CPU time says nothing of a part. A lost sample may have been one of its. */
  private Header headerWith(Set<String> notes) {
    return new Header(
            header.id(),
            header.generator(),
            header.startNanos() + range.fromNanos(),
            range.toNanos() - range.fromNanos(),
            header.lost(),
            -1,
            header.reason(),
            List.copyOf(notes),
            header.host(),
            header.pid(),
            header.vm(),
            header.properties())
        .withProperties(Map.of(Header.SLICED, "true"));
  }

  private Predicate<Sample> ofThreads() {
    return ThreadChoice.of(slice.threads(), whole);
  }

  /** A lock profile's leaf is the lock. */
  private Predicate<Sample> ofWaiters() {
    if (slice.waiters().isEmpty()) {
      return sample -> true;
    }
    Predicate<Sample> waiters = ThreadChoice.of(slice.waiters(), whole);
    Set<String> locks = new HashSet<>();
    whole.samples().stream()
        .filter(waiters.and(sample -> !sample.holder()))
        .filter(sample -> !timed || range.cut(sample, ticks, header.startNanos()) != null)
        .forEach(sample -> locks.add(lockOf(sample)));
    return sample -> sample.holder() ? locks.contains(lockOf(sample)) : waiters.test(sample);
  }

  private String lockOf(Sample sample) {
    return whole.definitions().frame(sample.context()).region().canonicalName();
  }

  private Predicate<Sample> ofTrace() {
    if (slice.traceId().isEmpty()) {
      return sample -> true;
    }
    long high = HexFormat.fromHexDigitsToLong(slice.traceId(), 0, 16);
    long low = HexFormat.fromHexDigitsToLong(slice.traceId(), 16, 32);
    return sample -> {
      SpanLink span = sample.span();
      return span != null && span.traceHigh() == high && span.traceLow() == low;
    };
  }

  private Predicate<Sample> ofRootSpan() {
    if (slice.rootSpan().isEmpty()) {
      return sample -> true;
    }
    RootSpans roots = RootSpans.of(header);
    Set<String> names = new HashSet<>(roots.names().values());
    names.removeIf(name -> !Globs.matches(slice.rootSpan(), name));
    return sample -> names.contains(roots.nameOf(sample));
  }

  private Predicate<Sample> ofFocus() {
    if (slice.focus().isEmpty()) {
      return sample -> true;
    }
    Focus focus = new Focus(whole.definitions(), slice.focus());
    return sample -> focus.covers(sample.context());
  }
}
