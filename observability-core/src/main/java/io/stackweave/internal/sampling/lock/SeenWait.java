package io.stackweave.internal.sampling.lock;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.properties.Waits.Kind;
import io.stackweave.internal.hotspot.code.TypeNames;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.locks.LockWait;
import java.util.concurrent.locks.StampedLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One thread's wait for a lock, as a poll has just seen it.
 *
 * @param goesOn looks whether the thread still waits for this lock
 */
record SeenWait(LockWait lockWait, ThreadState state, BooleanSupplier goesOn) {
  private static final String LOCKS_PACKAGE = StampedLock.class.getPackageName();

  /** For a blocked thread whose monitor could not be read. */
  static SeenWait atSomeMonitor(JavaThread thread) {
    return new SeenWait(
        LockWait.forAny(Kind.MONITOR, "monitor"),
        ThreadState.BLOCKED,
        () -> thread.state() == ThreadState.BLOCKED);
  }

  /** Null unless the reader finds a wait for a lock. Its second look is the same reader's. */
  static @Nullable SeenWait by(Supplier<@Nullable LockWait> reader, ThreadState state) {
    LockWait wait = reader.get();
    if (wait == null || !wait.isForLock()) {
      return null;
    }
    return new SeenWait(
        wait,
        state,
        () -> {
          LockWait now = reader.get();
          return now != null && now.key().equals(wait.key());
        });
  }

  /** Whether a stack can show by itself that this wait went on. */
  boolean isAtMonitor() {
    return lockWait.lock().kind() == Kind.MONITOR;
  }

  /** The frame that ends its stacks. */
  String lockName() {
    String name = lockWait.lock().className();
    return switch (lockWait.lock().kind()) {
      case PTHREAD_MUTEX -> "pthread_mutex_t";
      case CLASS_INIT -> lockWait.lock().describe();
      case MONITOR, OBJECT ->
          name.startsWith("[") ? TypeNames.ofSignature(name.replace('.', '/')) : name;
      // A thread parks on a private class inside the lock's.
      case SYNCHRONIZER ->
          name.startsWith(LOCKS_PACKAGE) && name.contains("$")
              ? name.substring(0, name.indexOf('$'))
              : name;
    };
  }
}
