package io.stackweave.internal.virtual;

import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.locks.LockWait;
import org.jspecify.annotations.Nullable;

/** What goes with an unmounted thread's stack. It is taken between the stack's two copies. */
final class Look {
  ThreadState state = ThreadState.UNKNOWN;
  @Nullable LockWait wait;
  @Nullable SpanLink span;

  private final JavaThread thread;
  private final LiveWaits waits;

  Look(JavaThread thread, LiveWaits waits) {
    this.thread = thread;
    this.waits = waits;
  }

  void take() {
    state = thread.state();
    wait = waits.ofUnmounted(thread, state);
    span = thread.span();
  }
}
