package io.stackweave.internal.diagnosis.evidence;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.waits.CallSites;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Sums a capture's samples by the method that its reader can change. */
public final class Stacks {
  /** Where servers hand a request to the application. */
  private static final Pattern SERVES =
      Pattern.compile(
          ".*(Servlet\\.service|CoyoteAdapter\\.service|ServerImpl\\$Exchange\\.run"
              + "|jetty\\.server\\.Server\\.handle|Connectors\\.executeRootHandler"
              + "|ServerCallListener\\.on\\w+|\\.fireChannelRead)");

  /** An MBean's operation or an actuator's request runs it on a thread of the application. */
  public static final Pattern OUR_CODE =
      Pattern.compile("io\\.stackweave\\.(\\w+\\.)?internal\\..*");

  private final Recording recording;
  private final Definitions definitions;
  private final CallSites callSites;
  private final Map<Integer, Doing> doingByFrame = new HashMap<>();
  private final Map<Integer, Doing> doingByContext = new HashMap<>();
  private final Predicate<Sample> inOurCode;
  private @Nullable Predicate<Sample> inServer;

  Stacks(Recording recording) {
    this.recording = recording;
    definitions = recording.definitions();
    callSites = new CallSites(definitions);
    inOurCode = through(OUR_CODE);
  }

  public Recording recording() {
    return recording;
  }

  /** Of all samples but those of Stackweave's own work. */
  public long total() {
    return weight(sample -> true);
  }

  public long weight(Predicate<Sample> which) {
    return recording.samples().stream()
        .filter(sample -> !isOurs(sample) && which.test(sample))
        .mapToLong(Sample::weight)
        .sum();
  }

  /** Chooses the samples that have a frame with such a name. */
  public Predicate<Sample> through(Pattern name) {
    boolean[] frames = new boolean[definitions.frames().size()];
    for (int id = 0; id < frames.length; id++) {
      frames[id] = name.matcher(definitions.frames().get(id).name()).matches();
    }
    boolean[] contexts = new boolean[definitions.contextCount()];
    for (int context = 0; context < contexts.length; context++) {
      int parent = definitions.parent(context);
      contexts[context] =
          frames[definitions.frameId(context)] || (parent != NO_CONTEXT && contexts[parent]);
    }
    return sample -> contexts[sample.context()];
  }

  public List<Site> sites() {
    return sites(sample -> true);
  }

  /** The heaviest first. Stacks with no Java in them have none. */
  public List<Site> sites(Predicate<Sample> which) {
    Map<String, List<Sample>> byMethod = new LinkedHashMap<>();
    for (Sample sample : recording.samples()) {
      int line = isOurs(sample) || !which.test(sample) ? NO_CONTEXT : lineOf(sample);
      if (line != NO_CONTEXT) {
        byMethod
            .computeIfAbsent(definitions.frame(line).name(), first -> new ArrayList<>())
            .add(sample);
      }
    }
    return byMethod.values().stream()
        .map(samples -> new Site(this, samples))
        .sorted(Comparator.comparingLong(site -> -site.weight()))
        .toList();
  }

  public Optional<Site> heaviest(Predicate<Sample> which) {
    return sites(which).stream().findFirst();
  }

  public Location thread(Sample sample) {
    return definitions.locations().get(sample.location());
  }

  /** Leaf first. */
  public List<Frame> stack(Sample sample) {
    return definitions.stack(sample.context());
  }

  /** The context of the line to blame. An exception is blamed on the line that makes it. */
  int lineOf(Sample sample) {
    int from = sample.context();
    for (int at = from; at != NO_CONTEXT; at = definitions.parent(at)) {
      String name = definitions.frame(at).name();
      boolean constructs =
          name.startsWith("java.lang.Throwable.") || (at == from && name.endsWith(".<init>"));
      if (constructs && (at != sample.context() || name.startsWith("java.lang.Throwable."))) {
        from = definitions.parent(at);
      }
    }
    return callSites.of(from);
  }

  String calledBy(int line, Sample sample) {
    return callSites.calledBy(line, sample.context());
  }

  boolean serves(Sample sample) {
    inServer = inServer != null ? inServer : through(SERVES);
    return sample.span() != null || inServer.test(sample);
  }

  Doing doing(Sample sample) {
    return doingByContext.computeIfAbsent(sample.context(), this::doingIn).given(sample.state());
  }

  /** Only the frames that the blamed line called count: the others are what led to it. */
  private Doing doingIn(int leaf) {
    Doing found = Doing.RUNNING;
    for (int at = leaf;
        at != NO_CONTEXT && !Code.isApplication(definitions.frame(at));
        at = definitions.parent(at)) {
      Doing doing =
          doingByFrame.computeIfAbsent(
              definitions.frameId(at), id -> Doing.of(definitions.frames().get(id)));
      found = doing.compareTo(found) < 0 ? doing : found;
    }
    return found;
  }

  private boolean isOurs(Sample sample) {
    Location thread = thread(sample);
    return thread.isQueue() || thread.name().startsWith("stackweave-") || inOurCode.test(sample);
  }
}
