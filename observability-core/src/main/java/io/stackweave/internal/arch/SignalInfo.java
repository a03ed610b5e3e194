package io.stackweave.internal.arch;

import java.util.function.LongUnaryOperator;

/**
 * The head of a {@code siginfo_t}, which 64-bit processors lay out alike.
 *
 * @param code its {@code si_code}, which is positive if the kernel raised the signal
 * @param detail the address of a fault; of a signal that was sent, the sender's process and user
 */
public record SignalInfo(int number, int code, long detail) {
  public static final int SIGBUS = 7, SIGSEGV = 11;

  /** The code of a signal for which the kernel has neither a cause nor an address. */
  public static final int SI_KERNEL = 0x80;

  /** The kernel may clear an address's top byte, which a processor may take for a tag. */
  private static final int TAG_BITS = 8;

  public static SignalInfo read(LongUnaryOperator words, long at) {
    return new SignalInfo(
        (int) words.applyAsLong(at), (int) words.applyAsLong(at + 8), words.applyAsLong(at + 16));
  }

  public boolean isMemoryFault() {
    return (number == SIGSEGV || number == SIGBUS) && code > 0;
  }

  public boolean hasAddress() {
    return code > 0 && code != SI_KERNEL;
  }

  /** Whether the fault is that no instruction could be fetched at a pc. */
  public boolean isFetchAt(long pc) {
    return isMemoryFault() && hasAddress() && (detail ^ pc) << TAG_BITS == 0;
  }
}
