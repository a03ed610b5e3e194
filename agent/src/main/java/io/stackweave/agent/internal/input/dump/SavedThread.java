package io.stackweave.agent.internal.input.dump;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Values;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.definitions.properties.Waits.Lock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a dump says of a thread, while it is read. What it does not say stays 0 or empty. */
final class SavedThread {
  final String name;
  final List<Frame> frames = new ArrayList<>(0);

  /** As the dump lists them, innermost first, with any that it gave up to wait. */
  final List<Lock> locked = new ArrayList<>(0);

  final Map<String, String> properties = new HashMap<>(0);

  /** By the place of their frame. */
  final Map<Integer, List<Values.Variable>> variables = new HashMap<>(0);

  /** Pools go by their titles. */
  final List<String> heldPools = new ArrayList<>(0);

  String awaitedPool = "";
  long javaId;
  int tid;
  boolean daemon;
  int priority;
  long cpuNanos = -1;
  ThreadState state = ThreadState.UNKNOWN;

  /** How many virtual threads it stands for, in our own text. */
  long count = 1;

  boolean virtual;
  String carrier = "";
  long carrierId;
  long carriedId;
  String pinnedBy = "";
  @Nullable Lock awaited;

  /** The owner that the dump names, by its Java id or else its name. */
  Waits.@Nullable Owner namedOwner;

  boolean saidToBeDeadlocked;
  String kernelState = "";
  String systemCall = "";
  String target = "";
  @Nullable SpanLink span;

  SavedThread(String name) {
    this.name = name;
  }

  String topMethod() {
    for (Frame frame : frames) {
      if (frame.kind().isJava()) {
        return frame.name();
      }
    }
    return "";
  }

  Values values() {
    List<Values.Scope> scopes = new ArrayList<>();
    for (int at = 0; at < frames.size() && !variables.isEmpty(); at++) {
      if (frames.get(at).kind().isJava()) {
        scopes.add(new Values.Scope(frames.get(at).name(), variables.getOrDefault(at, List.of())));
      }
    }
    return new Values(scopes);
  }

  /** Whether its last frame is one that threads begin in. */
  boolean endsAtItsRoot() {
    return !frames.isEmpty() && isRoot(frames.get(frames.size() - 1));
  }

  static boolean isRoot(Frame frame) {
    return frame.name().endsWith("Thread.run") || frame.name().endsWith(".main");
  }

  /** Leaves the state unknown for any other word. */
  void setState(String word) {
    for (ThreadState known : ThreadState.values()) {
      state = known != ThreadState.HOLDING && known.name().equals(word) ? known : state;
    }
  }
}
