package io.stackweave.internal.threads;

import io.stackweave.internal.definitions.Waits.Lock;
import io.stackweave.internal.definitions.Waits.Owner;
import org.jspecify.annotations.Nullable;

/**
 * One thread's wait for a lock.
 *
 * @param timed whether it ends by itself
 * @param serial for a Java lock, a number that changes each time the thread begins to wait
 */
public record LockWait(Lock lock, @Nullable Owner owner, boolean timed, long serial) {}
