package io.stackweave.internal.threads;

import io.stackweave.internal.definitions.Waits.Owner;
import io.stackweave.walker.ProcessMemory;
import java.util.HashMap;
import java.util.Map;

/** Tells again and again who holds the pthread mutex that a thread of this process waits for. */
public final class MutexOwners {
  private static final int MAX_KNOWN = 4096;

  private final PthreadMutexes mutexes;
  private final Map<Integer, Owner> known = new HashMap<>();

  public MutexOwners(ProcessMemory memory) {
    mutexes = new PthreadMutexes(new OwnProcess(memory));
  }

  /** The owner's tid; 0 if the call waits for no mutex, and -1 if the owner has ended. */
  public int ownerOfAwaited(SystemCall call) {
    if (known.size() > MAX_KNOWN) {
      known.clear();
    }
    LockWait wait = mutexes.awaitedIn(call, known).orElse(null);
    return wait == null ? 0 : wait.owner() == null ? -1 : wait.owner().tid();
  }
}
