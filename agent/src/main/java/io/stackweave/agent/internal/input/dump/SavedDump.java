package io.stackweave.agent.internal.input.dump;

import io.stackweave.Event;
import io.stackweave.agent.internal.input.file.Input;
import io.stackweave.agent.internal.input.file.Weights;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.definitions.properties.Descriptors;
import io.stackweave.internal.output.text.DescriptorLines;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One thread dump, in any form, while it is read. */
final class SavedDump {
  /** Begins a note of every dump that was read from text, and so marks what convert wrote. */
  static final String READ_FROM = "Read from the thread dump in ";

  private static final int MOST_THREADS = 2_000_000;
  private static final List<Frame> NO_FRAMES = List.of(Frame.gap("no frames in the dump"));

  final List<SavedThread> threads = new ArrayList<>();
  final List<String> descriptors = new ArrayList<>();
  final SavedPools pools = new SavedPools();
  final Set<String> notes = new LinkedHashSet<>();

  /** By a lock's id, the name that jstack's list of deadlocks gives for its owner. */
  final Map<Long, String> ownerNames = new HashMap<>();

  long id;
  long timeNanos;
  long pid;
  String vm = "";
  String host = "";
  String reason = "";

  /** Whether Stackweave wrote it, and so has already judged its cycles of locks. */
  boolean ours;

  /** Whether it tells who holds each lock of {@code java.util.concurrent}. */
  boolean tellsLockOwners;

  private final Input input;
  private final Map<Long, SavedThread> byJavaId = new HashMap<>();

  SavedDump(Input input) {
    this.input = input;
  }

  boolean has(long javaId) {
    return byJavaId.containsKey(javaId);
  }

  void add(SavedThread thread) throws IOException {
    if (threads.size() == MOST_THREADS) {
      throw input.fault("a dump in it has more than 2 million threads; cut out the ones you need");
    }
    threads.add(thread);
    if (thread.javaId != 0) {
      byJavaId.put(thread.javaId, thread);
    }
  }

  Recording toRecording() throws IOException {
    threads.forEach(this::mount);
    SavedLocks locks = new SavedLocks(this, byJavaId);
    Definitions.Builder definitions = new Definitions.Builder();
    Samples samples = new Samples();
    Weights weights = new Weights(input);
    for (SavedThread thread : threads) {
      Map<String, String> properties = new HashMap<>(thread.properties);
      properties.putAll(locks.waitsOf(thread).toProperties());
      properties.putAll(pools.propertiesOf(thread));
      properties.putAll(thread.values().toProperties());
      samples.add(
          new Sample(
              timeNanos,
              definitions.location(location(thread).withProperties(properties)),
              definitions.stack(thread.frames.isEmpty() ? NO_FRAMES : thread.frames),
              weights.add(thread.count),
              thread.state,
              thread.span,
              thread.virtual ? (thread.carrier.isEmpty() ? 0 : thread.javaId) : thread.carriedId));
    }
    InterruptGenerator generator = new InterruptGenerator(Event.SNAPSHOT, 0);
    Header header =
        new Header(id, generator, timeNanos, 1, 0, -1, reason, allNotes(locks), host, pid, vm)
            .withProperties(pools.headerProperties())
            .withProperties(
                DescriptorLines.read(descriptors).map(Descriptors::toProperties).orElse(Map.of()));
    return new Recording(
        timeNanos == 0 ? header.withoutTimes() : header, definitions.build(), samples);
  }

  private void mount(SavedThread thread) {
    SavedThread carrier = byJavaId.get(thread.carrierId);
    if (carrier != null) {
      carrier.carriedId = thread.javaId;
      thread.carrier = carrier.name;
      thread.tid = carrier.tid;
    } else if (thread.virtual
        && thread.carrier.isEmpty()
        && thread.state == ThreadState.RUNNABLE
        && !ours
        && !thread.frames.isEmpty()
        && !thread.topMethod().matches("java\\.lang\\.VirtualThread\\..*|.*\\.Continuation\\..*")) {
      // Only one that stands where it left its carrier is waiting for another.
      thread.carrier = "(not in the dump)";
    }
  }

  private static Location location(SavedThread thread) {
    return thread.virtual
        ? new Virtual(thread.carrier, thread.pinnedBy)
            .toLocation(thread.name, thread.tid, thread.javaId)
        : new Location(
            thread.name,
            thread.tid,
            thread.javaId,
            thread.daemon,
            thread.priority,
            thread.cpuNanos,
            thread.javaId == 0 && !thread.topMethod().isEmpty()
                ? Map.of(Location.JAVA, "true")
                : Map.of());
  }

  private List<String> allNotes(SavedLocks locks) {
    Set<String> all = new LinkedHashSet<>();
    all.add(READ_FROM + input.name() + (ours ? "." : ", which has no native frames."));
    all.addAll(notes);
    if (!ours && threads.stream().allMatch(thread -> thread.state == ThreadState.UNKNOWN)) {
      all.add("The dump tells no states and no locks, so it cannot show a deadlock.");
    } else if (!ours && !tellsLockOwners && locks.lacksOwners()) {
      all.add(
          "The dump does not tell who holds the locks of java.util.concurrent that some threads"
              + " wait for. jstack -l does.");
    }
    return List.copyOf(all);
  }
}
