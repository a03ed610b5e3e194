package io.stackweave.internal.diagnosis.evidence;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.analysis.Pools;
import io.stackweave.internal.output.text.Names;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The samples of one method, which is the application's innermost where there is one. */
public final class Site {
  private static final int MOST_CALLERS = 4;

  private final Stacks stacks;
  private final List<Sample> samples;
  private final long weight;

  Site(Stacks stacks, List<Sample> samples) {
    this.stacks = stacks;
    this.samples = samples;
    weight = samples.stream().mapToLong(Sample::weight).sum();
  }

  public long weight() {
    return weight;
  }

  public List<Sample> samples() {
    return samples;
  }

  public Recording recording() {
    return stacks.recording();
  }

  /** As in {@code pkg.Class.method}. */
  public String method() {
    return lineOf(samples.get(0)).name();
  }

  /** False where the stacks have only the code of libraries and the JDK. */
  public boolean isInApplication() {
    return Code.isApplication(lineOf(samples.get(0)));
  }

  /** Whether somebody waits for its answer. */
  public boolean servesRequests() {
    return mostly(stacks::serves);
  }

  /** What its threads do most. */
  public Doing doing() {
    return commonest(stacks::doing);
  }

  /** The method, and the application's methods that most often lead to it. */
  public List<String> methods() {
    Definitions definitions = recording().definitions();
    Stream<String> callers =
        definitions.stack(commonest(stacks::lineOf)).stream()
            .filter(Code::isApplication)
            .map(Frame::name);
    return Stream.concat(Stream.of(method()), callers).distinct().limit(MOST_CALLERS).toList();
  }

  /** What it calls most, as in {@code Socket.connect}, or empty. */
  public String call() {
    String name = commonest(sample -> stacks.calledBy(stacks.lineOf(sample), sample));
    return name.replaceFirst("^([a-z_]\\w*\\.)+(?=[A-Z])", "");
  }

  public Set<Location> threads() {
    return samples.stream().map(stacks::thread).collect(Collectors.toSet());
  }

  /** The name of the thread, or of the pool, that is here most. */
  public String pool() {
    boolean alone = threads().size() == 1;
    return commonest(
        sample -> alone ? stacks.thread(sample).name() : Pools.of(stacks.thread(sample).name()));
  }

  /** How many threads are here on average. In a CPU profile, that is how many cores it takes. */
  public double average() {
    Header header = recording().header();
    return header.durationNanos() == 0 || header.event() == Event.SNAPSHOT
        ? weight
        : (double) weight * header.generator().periodNanos() / header.durationNanos();
  }

  /** Whether most of its weight is of such samples. */
  public boolean mostly(Predicate<Sample> which) {
    return 2 * samples.stream().filter(which).mapToLong(Sample::weight).sum() > weight;
  }

  /** Whether most of its stacks have a frame with such a name. */
  public boolean goesThrough(Pattern name) {
    return mostly(stacks.through(name));
  }

  /** The property that has most of its weight. */
  public <T> T commonest(Function<Sample, T> property) {
    Map<T, Long> weights = new LinkedHashMap<>();
    samples.forEach(sample -> weights.merge(property.apply(sample), sample.weight(), Long::sum));
    return Collections.max(weights.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  /** With its busiest line, as in {@code Orders.reserve (Orders.java:41)}. */
  @Override
  public String toString() {
    String place = commonest(sample -> Names.place(lineOf(sample).source()));
    return Code.shortName(lineOf(samples.get(0))) + (place.isEmpty() ? "" : " (" + place + ")");
  }

  private Frame lineOf(Sample sample) {
    return recording().definitions().frame(stacks.lineOf(sample));
  }
}
