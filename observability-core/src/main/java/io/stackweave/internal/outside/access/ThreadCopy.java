package io.stackweave.internal.outside.access;

import io.stackweave.internal.threads.SystemCall;
import org.jspecify.annotations.Nullable;

/**
 * A thread at one moment.
 *
 * @param registers in the architecture's order
 * @param known a bit for each register that has a value
 * @param words those of the {@link CopyPlan}; 0 where one could not be read
 * @param call the call that it slept in; null if it ran
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record ThreadCopy(
    long[] registers,
    long known,
    long stackStart,
    byte[] stack,
    long[] words,
    @Nullable SystemCall call) {

  /** For a thread of which every register is known. */
  public static long allOf(long[] registers) {
    return (1L << registers.length) - 1;
  }
}
