package io.stackweave.agent.internal.input;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.output.jfr.JvmNames;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedClass;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;
import org.jspecify.annotations.Nullable;

/** The second pass over a JFR file: the samples of one event. */
final class JfrSamples {
  private static final int NATIVE_MODIFIER = 0x100;

  /** A longer wait for a lock is cut into samples of this length, so that a slice gets its part. */
  private static final long LONGEST_WAIT = 100_000_000;

  private static final int MOST_CACHED_STACKS = 1 << 16;

  private final JfrSurvey survey;
  private final Event event;
  private final Definitions.Builder definitions = new Definitions.Builder();
  private final List<Sample> samples = new ArrayList<>();
  private final Map<Location, Integer> threads = new HashMap<>();

  /** The JDK's parser gives the events of one chunk the same object for the same stack. */
  private final IdentityHashMap<RecordedStackTrace, Integer> stacks = new IdentityHashMap<>();

  JfrSamples(JfrSurvey survey, Event event) {
    this.survey = survey;
    this.event = event;
  }

  /** A park that is not on a lock is a thread at rest, and no contention. */
  static boolean counts(RecordedEvent event) {
    if (!event.getEventType().getName().equals("jdk.ThreadPark")) {
      return true;
    }
    RecordedClass parkedOn = event.getClass("parkedClass");
    return parkedOn != null && parkedOn.getName().matches(".*(Lock|Semaphore)(\\$\\w*Sync)?");
  }

  Recording read(Path path) throws IOException {
    List<String> types = survey.typesOf(event);
    long events = 0;
    try (RecordingFile file = new RecordingFile(path)) {
      while (file.hasMoreEvents()) {
        RecordedEvent next = file.readEvent();
        if (types.contains(next.getEventType().getName()) && (survey.isOurs() || counts(next))) {
          add(next);
          events++;
        }
      }
    }
    samples.sort(Comparator.comparingLong(Sample::timeNanos));
    Samples sorted = new Samples();
    sorted.addAll(samples);
    long mean = sorted.totalWeight() / Math.max(1, events);
    return new Recording(survey.header(event, mean), definitions.build(), sorted);
  }

  private void add(RecordedEvent recorded) {
    RecordedThread thread =
        recorded.hasField("sampledThread")
            ? recorded.getThread("sampledThread")
            : recorded.getThread();
    Location location = location(thread);
    int id = threads.computeIfAbsent(location, definitions::location);
    int context = withType(recorded, stack(recorded.getStackTrace()));
    long time = Duration.between(Instant.EPOCH, recorded.getStartTime()).toNanos();
    ThreadState state = stateOf(recorded);
    long most = event == Event.LOCK && !survey.isOurs() ? LONGEST_WAIT : Long.MAX_VALUE;
    for (long left = weightOf(recorded); left > 0; left -= most, time += most) {
      long within = Math.max(survey.startNanos(), Math.min(survey.endNanos() - 1, time));
      long virtualId = location.isVirtual() ? location.javaId() : 0;
      samples.add(new Sample(within, id, context, Math.min(left, most), state, null, virtualId));
    }
  }

  private long weightOf(RecordedEvent recorded) {
    if (event == Event.LOCK) {
      return recorded.getDuration().toNanos();
    }
    return Stream.of("weight", "tlabSize", "allocationSize", "size", "samples")
        .filter(recorded::hasField)
        .mapToLong(recorded::getLong)
        .findFirst()
        .orElse(1);
  }

  private ThreadState stateOf(RecordedEvent recorded) {
    if (event == Event.CPU) {
      return ThreadState.RUNNABLE;
    }
    if (event == Event.LOCK) {
      ThreadState waiter =
          recorded.hasField("parkedClass") ? ThreadState.WAITING : ThreadState.BLOCKED;
      return survey.showsHolders() ? ThreadState.HOLDING : waiter;
    }
    String state = recorded.hasField("state") ? recorded.getString("state") : "STATE_RUNNABLE";
    return switch (String.valueOf(state)) {
      case "STATE_RUNNABLE" -> ThreadState.RUNNABLE;
      case "STATE_BLOCKED_ON_MONITOR_ENTER" -> ThreadState.BLOCKED;
      case "STATE_PARKED", "STATE_IN_OBJECT_WAIT", "STATE_SLEEPING" -> ThreadState.WAITING;
      case "STATE_PARKED_TIMED", "STATE_IN_OBJECT_WAIT_TIMED" -> ThreadState.TIMED_WAITING;
      default -> ThreadState.UNKNOWN;
    };
  }

  private static Location location(@Nullable RecordedThread thread) {
    if (thread == null) {
      return new Location("unknown", 0, 0, false, 0, -1, Map.of());
    }
    String name =
        Stream.of(thread.getJavaName(), thread.getOSName())
            .filter(Objects::nonNull)
            .findFirst()
            .orElse("");
    long javaId = Math.max(0, thread.getJavaThreadId());
    if (thread.hasField("virtual") && thread.getBoolean("virtual")) {
      return Virtual.PLAIN.toLocation(name, 0, javaId);
    }
    return new Location(
        name, (int) Math.max(0, thread.getOSThreadId()), javaId, false, 0, -1, Map.of());
  }

  private int withType(RecordedEvent recorded, int context) {
    for (String field : List.of("objectClass", "monitorClass", "parkedClass")) {
      RecordedClass type = recorded.hasField(field) ? recorded.getClass(field) : null;
      if (type != null) {
        return definitions.context(
            context, definitions.frame(Frame.stub(JvmNames.toJava(type.getName()))));
      }
    }
    return context;
  }

  private int stack(@Nullable RecordedStackTrace trace) {
    if (trace == null || trace.getFrames().isEmpty()) {
      return definitions.stack(List.of(Frame.gap("no stack")));
    }
    if (stacks.size() > MOST_CACHED_STACKS) {
      stacks.clear();
    }
    return stacks.computeIfAbsent(trace, this::intern);
  }

  private int intern(RecordedStackTrace trace) {
    List<Frame> frames = new ArrayList<>();
    trace.getFrames().forEach(frame -> frames.add(frame(frame)));
    if (trace.isTruncated()) {
      frames.add(Frame.gap("cut at JFR's stack depth"));
    }
    return definitions.stack(frames);
  }

  private static Frame frame(RecordedFrame frame) {
    RecordedMethod method = frame.getMethod();
    if (method == null || method.getType() == null) {
      return Frame.gap("unknown method");
    }
    String name = method.getName();
    String holder = method.getType().getName();
    String descriptor = Objects.requireNonNullElse(method.getDescriptor(), "");
    int line = Math.max(0, frame.getLineNumber());
    if (descriptor.endsWith(")L;")) {
      return Frames.gap(name)
          .orElseGet(
              () -> holder.isEmpty() ? Frame.stub(name) : Frames.inNativeCode(name, holder, line));
    }
    return Frames.java(
        holder + "." + name,
        descriptor,
        (method.getModifiers() & NATIVE_MODIFIER) == 0 ? line : SourceCodeLocation.NATIVE_METHOD,
        "Interpreted".equals(frame.getType()) ? FrameKind.INTERPRETED : FrameKind.COMPILED,
        "Inlined".equals(frame.getType()));
  }
}
