package io.stackweave.internal.threads;

/**
 * The call that a thread is blocked in, as {@code /proc/self/task/TID/syscall} gives it.
 *
 * @param number -1 for a thread that is blocked outside any call, as in a page fault
 * @param arguments all six
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record SystemCall(int number, long[] arguments, long sp, long pc) {}
