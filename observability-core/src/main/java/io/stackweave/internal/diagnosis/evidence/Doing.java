package io.stackweave.internal.diagnosis.evidence;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.ThreadState;
import java.util.regex.Pattern;

/** What a thread is doing, as its stack tells. The first that fits a stack counts. */
public enum Doing {
  /** The JVM had stopped it, so its stack is innocent. */
  PAUSED("\\[pause: .*"),
  BORROWING(
      ".*(Semaphore\\.(try)?[aA]cquire\\w*|ConcurrentBag\\.borrow|\\.borrow(Object|Connection))"),
  LOCKING(
      ".*((ReentrantLock|ReadLock|WriteLock)\\.(lock\\w*|tryLock)|StampedLock\\.acquire\\w+)"
          + "|_*(lll_lock_wait|pthread_mutex_lock)"),
  /** For something to do: the next task, message or connection. */
  EXPECTING(
      ".*((Queue|Deque|WatchService|Consumer|Subscriber)\\w*\\.(take|poll|receive)\\w*"
          + "|\\.(receiveMessage|b[lr]pop\\w*)|SelectorImpl\\.select|\\.accept0?)"),
  NETWORK(
      "(sun\\.nio\\.ch\\.(NioSocketImpl|SocketChannelImpl|DatagramChannelImpl)"
          + "\\.(read|write|connect|\\w*[rR]eceive|blockingRead)"
          + "|java\\.net\\.(\\w+\\.socket(Read0|Write0|Connect)|Inet\\dAddressImpl\\.lookup\\w+))"),
  DISK("(sun\\.nio\\.ch|java\\.io)\\.\\w*File\\w+\\.(p?(read|write)|force|sync|open|lock)\\w*"),
  /** For another thread's result, or for room in its queue. */
  RESULT(
      ".*((Future|FutureTask|ForkJoinTask)\\.(get|join)|(CountDownLatch|CyclicBarrier)\\.await"
          + "|Promise\\.(await|sync)\\w*|(Queue|Deque)\\.put|ProcessImpl\\.waitFor)"),
  SLEEPING("java\\.lang\\.Thread\\.sleep\\w*"),
  /** Any other wait. */
  WAITING(""),
  RUNNING("");

  private final Pattern frames;

  Doing(String frames) {
    this.frames = Pattern.compile(frames);
  }

  static Doing of(Frame frame) {
    for (Doing doing : values()) {
      if (doing.frames.matcher(frame.name()).matches()) {
        return doing;
      }
    }
    return RUNNING;
  }

  /** Joins what the frames of a library or the JDK say with the thread's state. */
  Doing given(ThreadState state) {
    if (this == PAUSED || state == ThreadState.UNKNOWN) {
      return this;
    }
    if (state == ThreadState.BLOCKED) {
      return LOCKING;
    }
    if (state == ThreadState.RUNNABLE) {
      return this == NETWORK || this == DISK || this == EXPECTING ? this : RUNNING;
    }
    return this == RUNNING ? WAITING : this;
  }
}
