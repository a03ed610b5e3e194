package io.stackweave.internal.outside.access;

import io.stackweave.internal.target.Memory;
import java.util.Map;

/**
 * A signal that ends a process with a core file.
 *
 * @param tid the thread that took it
 * @param code its {@code si_code}, which is positive if the kernel raised it for a fault
 * @param address what the fault was at
 */
public record FatalSignal(int tid, int number, int code, long address) {
  /** Where {@code siginfo_t} keeps them. */
  public static final int CODE_AT = 8, ADDRESS_AT = 16;

  private static final Map<Integer, String> NAMES =
      Map.of(
          3, "SIGQUIT", 4, "SIGILL", 5, "SIGTRAP", 6, "SIGABRT", 7, "SIGBUS", 8, "SIGFPE", 11,
          "SIGSEGV", 24, "SIGXCPU", 25, "SIGXFSZ", 31, "SIGSYS");

  /** Reads a {@code siginfo_t}. */
  public static FatalSignal read(int tid, Memory memory, long info) {
    return new FatalSignal(
        tid, memory.i32(info), memory.i32(info + CODE_AT), memory.word(info + ADDRESS_AT));
  }

  public boolean isFatal() {
    return NAMES.containsKey(number);
  }

  /** As in {@code SIGSEGV at address 0x10}. */
  public String describe() {
    return NAMES.get(number) + (code > 0 ? " at address 0x" + Long.toHexString(address) : "");
  }
}
