package io.stackweave.internal.virtual;

import io.stackweave.internal.definitions.Waits.Kind;
import io.stackweave.internal.definitions.Waits.Lock;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import org.jspecify.annotations.Nullable;

/** The locks that one thread, virtual or not, waits for and holds. None of it takes a safepoint. */
public final class ThreadLocks {
  private static final long OWNER =
      Internals.offset(AbstractOwnableSynchronizer.class, "exclusiveOwnerThread");
  private static final @Nullable Snapshots SNAPSHOTS = Snapshots.find();

  /** The means of the JDK's own thread dump, from JDK 25 on. It stops that one thread briefly. */
  private record Snapshots(
      MethodHandle take, long blocker, long blockerObject, long locks, MethodHandle lockObject) {
    private static final String TYPE = "jdk.internal.vm.ThreadSnapshot";

    static @Nullable Snapshots find() {
      try {
        Class<?> type = Internals.type(TYPE);
        return new Snapshots(
            Internals.method(type, "of", Thread.class),
            Internals.offset(type, "blocker"),
            Internals.offset(Internals.type(TYPE + "$ThreadBlocker"), "obj"),
            Internals.offset(type, "locks"),
            Internals.method(Internals.type(TYPE + "$ThreadLock"), "lockObject"));
      } catch (LinkageError olderJdk) {
        return null;
      }
    }
  }

  private ThreadLocks() {}

  /** Whether this JDK tells the monitors of a virtual thread. If not, they read as none. */
  public static boolean showsMonitors() {
    return SNAPSHOTS != null;
  }

  static Lock describe(Kind kind, Object lock) {
    return new Lock(
        kind, Integer.toUnsignedLong(System.identityHashCode(lock)), lock.getClass().getName());
  }

  /** The thread that holds what another is parked on, if that is a lock with one owner. */
  public static @Nullable Thread ownerOf(@Nullable Object parkBlocker) {
    return parkBlocker instanceof AbstractOwnableSynchronizer
        ? (Thread) Internals.reference(parkBlocker, OWNER)
        : null;
  }

  /** What a thread waits for: a monitor, the object of {@code wait}, or what it is parked on. */
  public static @Nullable Object awaitedBy(Thread thread) {
    Object snapshot = SNAPSHOTS == null ? null : Internals.call(SNAPSHOTS.take(), thread);
    if (SNAPSHOTS == null || snapshot == null) {
      return null;
    }
    Object blocker = Internals.reference(snapshot, SNAPSHOTS.blocker());
    return blocker == null ? null : Internals.reference(blocker, SNAPSHOTS.blockerObject());
  }

  /** An object's first word, which leads to its monitor. */
  public static long headerOf(Object lock) {
    long[] header = new long[1];
    Internals.copyWords(lock, 0, header, 0, 1);
    return header[0];
  }

  /** The monitors that a thread holds now. */
  public static List<Object> heldBy(Thread thread) {
    Object snapshot = SNAPSHOTS == null ? null : Internals.call(SNAPSHOTS.take(), thread);
    List<Object> held = new ArrayList<>();
    if (SNAPSHOTS != null
        && snapshot != null
        && Internals.reference(snapshot, SNAPSHOTS.locks()) instanceof Object[] locks) {
      // A frame that is in Object.wait still lists the monitor that it has let go of.
      Object blocker = Internals.reference(snapshot, SNAPSHOTS.blocker());
      Object awaited =
          blocker == null ? null : Internals.reference(blocker, SNAPSHOTS.blockerObject());
      for (Object lock : locks) {
        Object monitor = Internals.call(SNAPSHOTS.lockObject(), lock);
        if (monitor != null && monitor != awaited) {
          held.add(monitor);
        }
      }
    }
    return held;
  }
}
