package io.stackweave.internal.javathreads;

import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.target.Unreadable;
import org.jspecify.annotations.Nullable;

/** A Java thread of either kind. Each answer is as of the moment that it is asked. */
public interface JavaThread {
  long id();

  String name();

  boolean isDaemon();

  int priority();

  boolean isVirtual();

  /** Unknown before its start and after its end. */
  ThreadState state();

  /** Java's id of the thread that carries it; 0 while none does. */
  long carrierId();

  /** What it is parked on. */
  @Nullable LockWait parked(boolean timed);

  default @Nullable LockWait parked(ThreadState state) {
    boolean timed = state == ThreadState.TIMED_WAITING;
    return timed || state == ThreadState.WAITING ? parked(timed) : null;
  }

  /** Whether {@link #parked} would give a wait for a lock. For an idle thread it is a few reads. */
  boolean isParkedAtLock();

  /** The span of a thread that does not run. */
  @Nullable SpanLink span();

  /** A virtual thread's own object; null for a platform thread. */
  @Nullable HeapObject object();

  /** Where a virtual thread keeps its frames; null for a platform thread. */
  @Nullable HeapObject continuation();

  /** Its frames as the JDK gives them, which holds the thread; null if the JDK cannot be asked. */
  StackTraceElement @Nullable [] trace();

  /** Gives a hash code to the object at whose monitor it waits, if the JDK can be asked to. */
  void hashAwaitedObject();

  /** Fields by their offsets, for a moment's use. Each read may throw {@link Unreadable}. */
  interface HeapObject {
    /** The stack chunk that a field points to. */
    @Nullable HeapObject chunk(int offset);

    int int32(int offset);

    void copyWords(long offset, long[] into, int from, int count);
  }
}
