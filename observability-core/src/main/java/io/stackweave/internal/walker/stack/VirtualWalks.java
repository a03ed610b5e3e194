package io.stackweave.internal.walker.stack;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.walker.PhysicalFrame.Kind;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Shapes the walks of virtual threads for a reader. */
public final class VirtualWalks {
  public static final String CARRIER_METHOD = "jdk.internal.vm.Continuation.run";

  private static final String ENTRY_METHOD = "jdk.internal.vm.Continuation.enterSpecial";
  private static final Place NO_CARRIER = Place.stub("waiting for a carrier");
  private static final int MAX_TRIMMED = 1024;

  /** Every waiting thread has these on top. They say only that it left its carrier. */
  private static final Set<String> YIELD_METHODS =
      Set.of(
          "jdk.internal.vm.Continuation.yield0",
          "jdk.internal.vm.Continuation.yield",
          "java.lang.VirtualThread.yieldContinuation");

  private final Walk shaped = new Walk();
  private final IdentityHashMap<Place, Place> trimmed = new IdentityHashMap<>();

  /** What {@link #shaped} was made of. */
  private final LastWalk source = new LastWalk();

  /** The first of a carrier's own frames, or -1 if it has no virtual thread's frames above them. */
  public static int carrierStart(Walk walk) {
    for (int frame = walk.size() - 1; frame > 0; frame--) {
      Place above = walk.place(frame - 1);
      if (runs(walk.place(frame), CARRIER_METHOD)
          && (runs(above, ENTRY_METHOD) || above.kind() == Kind.GAP)) {
        return frame;
      }
    }
    return -1;
  }

  /** Whether the top frame is one by which a thread leaves its carrier of its own accord. */
  public static boolean startsAtYield(Walk frozen) {
    List<Frame> frames = frozen.place(0).frames();
    return !frames.isEmpty() && YIELD_METHODS.contains(frames.get(0).name());
  }

  /** A copy of the frames from an index to the root. */
  public static Walk from(Walk walk, int frame) {
    Walk part = new Walk();
    part.clear();
    part.append(walk, frame, walk.size());
    return part;
  }

  /** The JDK does not tell whether these frames were compiled, and they count as interpreted. */
  public static Walk of(StackTraceElement[] trace) {
    Walk walk = new Walk();
    walk.clear();
    for (StackTraceElement element : trace) {
      String file = element.getFileName() == null ? "" : element.getFileName();
      int line =
          element.isNativeMethod()
              ? SourceCodeLocation.NATIVE_METHOD
              : Math.max(0, element.getLineNumber());
      Region method = Region.named(element.getClassName() + "." + element.getMethodName());
      Frame frame =
          new Frame(
              method, new SourceCodeLocation(file, line), FrameKind.INTERPRETED, false, -1, 0, 0);
      walk.add(Place.of(Kind.INTERPRETED, List.of(frame)), 0, 0, 0);
    }
    return walk;
  }

  /** The stack of a thread that has never run. It is valid until the next call, as is the next. */
  public Walk notStarted() {
    source.forget();
    shaped.clear();
    shaped.add(NO_CARRIER, 0, 0, 0);
    return shaped;
  }

  /** An unmounted thread's stack, from the frame that asked to wait. */
  public Walk waiting(Walk frozen, boolean waitsForCarrier) {
    if (source.is(frozen) && waitsForCarrier == NO_CARRIER.equals(shaped.place(0))) {
      return shaped;
    }
    source.forget();
    shaped.clear();
    if (waitsForCarrier) {
      shaped.add(NO_CARRIER, 0, 0, 0);
    }
    int top = 0;
    while (top < frozen.size() - 1 && isPlumbing(frozen.place(top))) {
      top++;
    }
    shaped.add(withoutYield(frozen.place(top)), frozen, top);
    shaped.append(frozen, top + 1, frozen.size());
    source.set(frozen);
    return shaped;
  }

  private static boolean isPlumbing(Place place) {
    List<Frame> frames = place.frames();
    return place.kind() == Kind.STUB
        || YIELD_METHODS.contains(frames.get(frames.size() - 1).name());
  }

  /** The yield may be inlined in its caller. */
  private Place withoutYield(Place place) {
    if (!YIELD_METHODS.contains(place.frames().get(0).name()) || isPlumbing(place)) {
      return place;
    }
    if (trimmed.size() > MAX_TRIMMED) {
      trimmed.clear();
    }
    return trimmed.computeIfAbsent(
        place,
        whole ->
            Place.of(
                whole.kind(),
                whole.frames().stream()
                    .dropWhile(frame -> YIELD_METHODS.contains(frame.name()))
                    .toList()));
  }

  private static boolean runs(Place place, String method) {
    return !place.frames().isEmpty() && place.frames().get(0).name().equals(method);
  }
}
