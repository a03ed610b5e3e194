package io.stackweave.internal.locks;

import org.jspecify.annotations.Nullable;

/** That a thread held a lock when the lock was read. It has yet to be matched with a stack. */
public record Holding(LockWait wanted, LockOwner owner) {
  /** Whether the lock names the same thread now. It may have had others in between. */
  public boolean lasts() {
    return owner.isSameThread(wanted.owner());
  }

  /** The word to read with the thread's stack; null if there is none, or it has let go. */
  public LockOwner.@Nullable Word word() {
    LockOwner now = owner.word() != null ? owner : wanted.ownerWithWord();
    return now != null && owner.isSameThread(now) ? now.word() : null;
  }
}
