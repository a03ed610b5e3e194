package io.stackweave.internal.outside.access;

import io.stackweave.internal.arch.SignalInfo;
import java.util.Map;

/**
 * A signal that ends a process with a core file.
 *
 * @param tid the thread that took it
 */
public record FatalSignal(int tid, SignalInfo info) {
  private static final Map<Integer, String> NAMES =
      Map.of(
          3, "SIGQUIT", 4, "SIGILL", 5, "SIGTRAP", 6, "SIGABRT", 7, "SIGBUS", 8, "SIGFPE", 11,
          "SIGSEGV", 24, "SIGXCPU", 25, "SIGXFSZ", 31, "SIGSYS");

  /** The ways to send a signal, which have the same codes with every signal. */
  private static final Map<Integer, String> SENT =
      Map.of(0, "SI_USER", -1, "SI_QUEUE", -6, "SI_TKILL");

  private static final String NO_INSTRUCTION =
      "the processor has no such instruction: the code was built for another one, or is a trap"
          + " that the compiler put there";

  /** By the signal's name and the code's number. */
  private static final Map<String, Cause> CAUSES =
      Map.ofEntries(
          cause("SIGSEGV 1", "SEGV_MAPERR", "nothing is mapped at that address"),
          cause("SIGSEGV 2", "SEGV_ACCERR", "the memory at that address may not be used that way"),
          cause("SIGSEGV 4", "SEGV_PKUERR", "a protection key forbids the access"),
          cause("SIGSEGV 9", "SEGV_MTESERR", "the pointer's tag differs from the memory's"),
          cause("SIGSEGV 10", "SEGV_CPERR", "the return address differs from the shadow stack's"),
          cause("SIGBUS 1", "BUS_ADRALN", "the address is not aligned as the instruction needs"),
          cause("SIGBUS 2", "BUS_ADRERR", "a mapped file was truncated, or its disk is full"),
          cause("SIGBUS 3", "BUS_OBJERR", "the hardware could not supply that memory"),
          cause("SIGBUS 4", "BUS_MCEERR_AR", "the machine's memory is faulty"),
          cause("SIGBUS 5", "BUS_MCEERR_AO", "the machine's memory is faulty"),
          cause("SIGILL 1", "ILL_ILLOPC", NO_INSTRUCTION),
          cause("SIGILL 2", "ILL_ILLOPN", NO_INSTRUCTION),
          cause(
              "SIGFPE 1", "FPE_INTDIV", "an integer was divided by zero, or the result overflows"),
          cause("SIGTRAP 1", "TRAP_BRKPT", "the code has a breakpoint or a trap there"),
          cause("SIGSYS 1", "SYS_SECCOMP", "a seccomp filter forbids the system call"));

  private record Cause(String code, String meaning) {}

  public boolean isFatal() {
    return NAMES.containsKey(info.number());
  }

  /** As in {@code SIGSEGV at address 0x10 (SEGV_MAPERR)}. */
  public String describe() {
    if (info.hasAddress()) {
      return name()
          + " at address 0x"
          + Long.toHexString(info.detail())
          + " ("
          + cause().code()
          + ")";
    }
    if (info.code() == SignalInfo.SI_KERNEL) {
      return name() + (info.isMemoryFault() ? " with no address" : "") + " (SI_KERNEL)";
    }
    return name() + (sender() == 0 ? "" : " (" + SENT.get(info.code()) + ")");
  }

  /** What its code says, or nothing. The pid is that of the process that took it. */
  public String meaning(long pid) {
    if (info.hasAddress()) {
      return cause().meaning();
    }
    if (info.isMemoryFault()) {
      return "the processor refused the access, and does not tell the address. This is no null"
          + " pointer, but usually one that cannot be an address, or is not aligned for a vector";
    }
    if (sender() == 0) {
      return "";
    }
    return sender() == pid
        ? "the process sent the signal to itself, as abort does"
        : "process " + sender() + " sent the signal, so this thread is not at fault";
  }

  /** 0 if it was not sent, or came from outside the container. */
  private int sender() {
    return SENT.containsKey(info.code()) ? (int) info.detail() : 0;
  }

  private String name() {
    return NAMES.getOrDefault(info.number(), "signal " + info.number());
  }

  private Cause cause() {
    return CAUSES.getOrDefault(name() + " " + info.code(), new Cause("code " + info.code(), ""));
  }

  private static Map.Entry<String, Cause> cause(String key, String code, String meaning) {
    return Map.entry(key, new Cause(code, meaning));
  }
}
