package io.stackweave.internal.outside;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.hotspot.threads.ThreadWords.Safepoint;
import io.stackweave.internal.locks.LockOwner;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.threads.SystemCall;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A thread's sample, and what else was so at that very moment.
 *
 * @param call the call that it slept in; null if it ran
 * @param state as the VM had it, which does not tell whether a wait is timed
 * @param monitor the VM's monitor that it waited for or on, or 0
 * @param wordsHeld those of the words that it was asked about which had their values
 */
record ThreadSample(
    SampleRecord sample,
    @Nullable SystemCall call,
    ThreadState state,
    long monitor,
    Safepoint safepoint,
    Set<LockOwner.Word> wordsHeld) {}
