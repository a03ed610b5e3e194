package io.stackweave.internal.threads;

import io.stackweave.internal.arch.all.Architectures;
import io.stackweave.internal.target.SampleRecord;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One sleep of a thread in the kernel.
 *
 * @param cpu the thread's CPU time, which stays the same for as long as it sleeps
 * @param call null if the kernel does not tell it
 */
public record Sleep(long cpu, @Nullable SystemCall call) {
  /** Reads the probe's {@code struct sleep}. */
  public static Sleep of(long[] words) {
    return new Sleep(
        words[0],
        words[1] < 0
            ? null
            : new SystemCall(
                Architectures.ofThisProcess(),
                (int) words[1],
                Arrays.copyOfRange(words, 2, 8),
                words[8],
                words[9]));
  }

  /** Whether the kernel resumes its call after a handler. */
  public boolean restartsUnseen() {
    return call != null && call.restartsUnseen();
  }

  /** Whether a signal found the thread about to resume this call. */
  public boolean isWhere(SampleRecord signalled) {
    return call != null
        && signalled.register(call.architecture().registers().sp()) == call.sp()
        && signalled.register(call.architecture().registers().pc()) == call.restartPc();
  }
}
