package io.stackweave.internal.output.analysis;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Finds the samples of a wall profile in which a thread only waits for work. When in doubt, a
 * thread is not idle: to hide a stuck request would be worse than to show a resting one.
 */
public final class IdleThreads implements Predicate<Sample> {
  /** Where the well-known pools and servers wait. */
  private static final List<String> IDLE_METHODS =
      List.of(
          "ThreadPoolExecutor.getTask",
          "ForkJoinPool.awaitWork",
          "QueuedThreadPool$Runner.idleJobPoll",
          "ReservedThread.reservedWait",
          "ReservedThread.waitForTask",
          "ManagedSelector.nioSelect",
          "SingleThreadEventExecutor.takeTask",
          "NioEventLoop.select",
          "NioIoHandler.select",
          "io.netty.channel.epoll.Native.epollWait",
          "java.lang.ref.ReferenceQueue.remove",
          "java.lang.ref.Reference.waitForReferencePendingList",
          "sun.nio.ch.ServerSocketChannelImpl.accept",
          "java.net.ServerSocket.accept",
          "StandardServer.await",
          "VirtualThread.takeVirtualThreadListToUnblock");

  /** Loops that also run the work: only the waits that they call themselves are idle. */
  private static final List<String> LOOPS =
      List.of(
          "java.util.TimerThread.mainLoop",
          "NioEndpoint$Poller.run",
          "HttpClientImpl$SelectorManager.run",
          "ServerImpl$Dispatcher.run",
          "sun.nio.ch.Poller.pollerLoop",
          "java.util.concurrent.DelayScheduler.loop",
          ".main");

  private static final List<String> LOOP_WAITS =
      List.of(
          ".wait", ".select", ".poll", ".park", ".sleep", ".join", ".await", ".awaitTermination");
  private static final Pattern NATIVE_WAIT =
      Pattern.compile(
          ".*(cond_(timed)?wait|sem_(timed)?wait|futex_abstimed_wait|Semaphore::wait).*|accept4?");

  private static final int SMALLEST_POOL = 4;
  private static final int MOST_OWN_FRAMES = 2;
  private static final int MOVED = -2;
  private static final int UNSEEN = -1;

  // What a frame is. The first five also hold for all that it calls.
  private static final int IDLE = 1;
  private static final int JAVA = 2;
  private static final int JVM = 4;
  private static final int WAITS = 8;
  private static final int AT_WORK = 16;
  private static final int INHERITED = 31;
  private static final int LOOP = 32;
  private static final int LOOP_WAIT = 64;

  private final Definitions definitions;
  private final byte[] marks;
  private final BitSet idleThroughout = new BitSet();

  private IdleThreads(Recording recording) {
    definitions = recording.definitions();
    int[] frames = definitions.frames().stream().mapToInt(IdleThreads::marksOf).toArray();
    marks = new byte[definitions.contextCount()];
    for (int context = 0; context < marks.length; context++) {
      int parent = definitions.parent(context);
      int above = parent == NO_CONTEXT ? 0 : marks[parent];
      int own = frames[definitions.frameId(context)];
      boolean loopWaits = (above & LOOP) != 0 && (own & LOOP_WAIT) != 0;
      marks[context] = (byte) ((above & INHERITED) | own | (loopWaits ? IDLE : 0));
    }
    findRestingPools(recording.samples());
    for (int id = 0; id < definitions.locations().size(); id++) {
      if (definitions.locations().get(id).name().startsWith("stackweave-")) {
        idleThroughout.set(id);
      }
    }
  }

  /** Only a wall profile has idle samples. */
  public static Predicate<Sample> in(Recording recording) {
    return recording.header().event() == Event.WALL ? new IdleThreads(recording) : sample -> false;
  }

  @Override
  public boolean test(Sample sample) {
    int stack = marks[sample.context()];
    boolean jvmRests =
        (stack & (JAVA | JVM)) == JVM && ((stack & WAITS) != 0 || isWaiting(sample.state()));
    return sample.state() != ThreadState.BLOCKED
        && ((stack & IDLE) != 0 || jvmRests || idleThroughout.get(sample.location()));
  }

  /** A home-made pool: several threads of one name that never leave a wait in their own loop. */
  private void findRestingPools(Samples samples) {
    int[] onlyStack = new int[definitions.locations().size()];
    Arrays.fill(onlyStack, UNSEEN);
    for (Sample sample : samples) {
      int before = onlyStack[sample.location()];
      boolean stays = isWaiting(sample.state()) && (before == UNSEEN || before == sample.context());
      onlyStack[sample.location()] = stays ? sample.context() : MOVED;
    }
    Map<String, List<Integer>> pools = new HashMap<>();
    for (int id = 0; id < onlyStack.length; id++) {
      if (onlyStack[id] >= 0 && waitsInOwnLoop(onlyStack[id])) {
        String pool = Pools.of(definitions.locations().get(id).name());
        pools.computeIfAbsent(pool, unused -> new ArrayList<>()).add(id);
      }
    }
    pools.values().stream()
        .filter(members -> members.size() >= SMALLEST_POOL)
        .forEach(members -> members.forEach(idleThroughout::set));
  }

  private boolean waitsInOwnLoop(int context) {
    return (marks[context] & (JAVA | AT_WORK)) == JAVA
        && definitions.stack(context).stream().filter(Code::isApplication).count()
            <= MOST_OWN_FRAMES;
  }

  private static boolean isWaiting(ThreadState state) {
    return state == ThreadState.WAITING || state == ThreadState.TIMED_WAITING;
  }

  private static int marksOf(Frame frame) {
    String name = frame.name();
    if (!frame.kind().isJava()) {
      boolean jvm = Set.of("libjvm.so", "libjli.so").contains(Code.module(frame));
      // A gap may hide Java frames.
      return (frame.kind() == FrameKind.GAP ? JAVA | AT_WORK : 0)
          | (jvm ? JVM : 0)
          | (NATIVE_WAIT.matcher(name).matches() ? WAITS : 0);
    }
    boolean atWork =
        name.endsWith(".runWorker")
            || name.endsWith("ForkJoinTask.doExec")
            || name.endsWith("VirtualThread.run")
            || name.endsWith(".lock")
            || name.endsWith(".acquire");
    return JAVA
        | (atWork ? AT_WORK : 0)
        | (IDLE_METHODS.stream().anyMatch(name::endsWith) ? IDLE : 0)
        | (LOOPS.stream().anyMatch(name::endsWith) ? LOOP : 0)
        | (!Code.isApplication(frame) && LOOP_WAITS.stream().anyMatch(name::endsWith)
            ? LOOP_WAIT
            : 0);
  }
}
