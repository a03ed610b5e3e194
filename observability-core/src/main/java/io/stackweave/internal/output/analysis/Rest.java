package io.stackweave.internal.output.analysis;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells from a stack whether its thread waits for work or for its next round. A wait for a lock, a
 * permit, room in a queue or a result is neither.
 */
final class Rest {
  /** What a stack says. */
  enum Verdict {
    BUSY,
    IDLE,
    /** A thread of the JVM or the JDK alone, which is idle if it is not running. */
    IDLE_IF_WAITING,
    /** The application waits in its own loop, and the call does not say for what. */
    IDLE_IN_A_POOL
  }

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
          "TaskRunner.awaitTaskToRun",
          "java.lang.ref.ReferenceQueue.remove",
          "java.lang.ref.Reference.waitForReferencePendingList",
          "sun.nio.ch.ServerSocketChannelImpl.accept",
          "java.net.ServerSocket.accept",
          "StandardServer.await",
          "io.stackweave.internal.session.Engine.await",
          "VirtualThread.takeVirtualThreadListToUnblock");

  /** Loops that work and wait by turns. Their wait at a selector or a queue is for work. */
  private static final List<String> POLLING_METHODS =
      List.of(
          "kafka.clients.consumer.KafkaConsumer.poll",
          "kafka.clients.producer.internals.Sender.run",
          "KafkaAdminClient$AdminClientRunnable.run",
          "kafka.network.Processor.poll",
          "kafka.server.util.ShutdownableThread.run");

  private static final Pattern FOR_WORK =
      Pattern.compile(
          "(Queue|Deque|WatchService)\\.(take|poll)(First|Last)?|SelectorImpl\\.select|(EPoll|Selector)\\.(wait|select)");
  private static final Pattern FOR_TIME = Pattern.compile("(Thread|TimeUnit)\\.sleep");
  private static final Pattern FOR_A_SIGNAL =
      Pattern.compile(
          "Object\\.wait|TimeUnit\\.timedWait|LockSupport\\.park\\w*|ConditionObject\\.await\\w*|Thread\\.join");
  private static final Pattern FOR_THE_END =
      Pattern.compile("CountDownLatch\\.await|\\w+\\.awaitTermination");
  private static final Pattern RUNS_A_TASK =
      Pattern.compile(
          "\\w+\\.(runWorker|runJob|runTask|safeExecute|lock|acquire|put)|ForkJoinTask\\.doExec|VirtualThread\\.run");
  private static final Pattern NATIVE_WAIT =
      Pattern.compile(
          ".*(cond_(timed)?wait|sem_(timed)?wait|futex_abstimed_wait|Semaphore::wait).*|accept4?");

  /** With more frames than these beyond the JDK, a thread is in the middle of something. */
  private static final int MOST_IN_OWN_LOOP = 2, MOST_IN_A_LIBRARYS_LOOP = 4;

  // What a frame is.
  private static final int IDLE = 1, JAVA = 1 << 1, JVM = 1 << 2, WAITS = 1 << 3, AT_WORK = 1 << 4;
  private static final int WRITTEN = 1 << 5,
      BEYOND_JDK = 1 << 6,
      APPLICATION = 1 << 7,
      MAIN = 1 << 8;
  private static final int WORK = 1 << 9, TIME = 1 << 10, SIGNAL = 1 << 11, END = 1 << 12;
  private static final int POLLS = 1 << 13;

  private final Definitions definitions;
  private final int[] marks;

  Rest(Definitions definitions) {
    this.definitions = definitions;
    marks = definitions.frames().stream().mapToInt(Rest::marksOf).toArray();
  }

  Verdict of(int leaf) {
    int all = 0;
    int call = 0;
    int caller = 0;
    int beyondJdk = 0;
    for (int at = leaf; at != NO_CONTEXT; at = definitions.parent(at)) {
      int frame = marks[definitions.frameId(at)];
      all |= frame;
      if (any(frame, BEYOND_JDK)) {
        caller = beyondJdk++ == 0 ? frame : caller;
      } else if (beyondJdk == 0 && any(frame, WRITTEN)) {
        call = frame;
      }
    }
    if (any(all, IDLE) || (any(all, POLLS) && any(call, WORK))) {
      return Verdict.IDLE;
    }
    if (!any(all, JAVA)) {
      return !any(all, JVM)
          ? Verdict.BUSY
          : any(all, WAITS) ? Verdict.IDLE : Verdict.IDLE_IF_WAITING;
    }
    if (any(caller, MAIN) && any(call, WORK | TIME | SIGNAL | END)) {
      return Verdict.IDLE;
    }
    if (any(all, AT_WORK)) {
      return Verdict.BUSY;
    }
    if (beyondJdk == 0) {
      return any(all, WORK | TIME) ? Verdict.IDLE : Verdict.IDLE_IF_WAITING;
    }
    if (!any(all, APPLICATION)) {
      return beyondJdk <= MOST_IN_A_LIBRARYS_LOOP && any(call, WORK | TIME | SIGNAL)
          ? Verdict.IDLE
          : Verdict.BUSY;
    }
    if (beyondJdk > MOST_IN_OWN_LOOP || !any(call, WORK | TIME | SIGNAL)) {
      return Verdict.BUSY;
    }
    return any(call, WORK) || (any(call, TIME) && beyondJdk == 1)
        ? Verdict.IDLE
        : Verdict.IDLE_IN_A_POOL;
  }

  private static boolean any(int marks, int wanted) {
    return (marks & wanted) != 0;
  }

  private static int marksOf(Frame frame) {
    String name = frame.name();
    if (frame.kind() == FrameKind.KERNEL) {
      return 0;
    }
    if (!frame.kind().isJava()) {
      String module = Code.module(frame);
      // A gap may hide Java frames.
      return (frame.kind() == FrameKind.GAP ? JAVA | AT_WORK : 0)
          | (module.equals("libjvm.so") || module.equals("libjli.so") ? JVM : 0)
          | (NATIVE_WAIT.matcher(name).matches() ? WAITS : 0);
    }
    String method = Code.shortName(frame);
    int marks =
        JAVA
            | (Code.isWrittenJava(frame) ? WRITTEN : 0)
            | (IDLE_METHODS.stream().anyMatch(name::endsWith) ? IDLE : 0)
            | (POLLING_METHODS.stream().anyMatch(name::endsWith) ? POLLS : 0)
            | (RUNS_A_TASK.matcher(method).matches() ? AT_WORK : 0);
    if (Code.isBeyondJdk(frame)) {
      return marks
          | BEYOND_JDK
          | (Code.isApplication(frame) ? APPLICATION : 0)
          | (name.endsWith(".main") ? MAIN : 0);
    }
    return marks
        | (ends(method, FOR_WORK) ? WORK : 0)
        | (ends(method, FOR_TIME) ? TIME : 0)
        | (ends(method, FOR_A_SIGNAL) ? SIGNAL : 0)
        | (ends(method, FOR_THE_END) ? END : 0);
  }

  private static boolean ends(String method, Pattern pattern) {
    Matcher found = pattern.matcher(method);
    return found.find() && found.end() == method.length();
  }
}
