package io.stackweave.internal.sampling.kernel;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.host.room.HeapRoom;
import io.stackweave.internal.probe.PerfRing;
import io.stackweave.internal.process.LiveProcess;
import io.stackweave.internal.symbols.kernel.KernelSymbols;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * The counter that a capture gives each thread, once the kernel is known to allow it.
 *
 * @param traps whether its signal is SIGTRAP
 * @param symbols null unless kernel frames are wanted
 */
public record CounterPlan(
    PerfRing.Request request, boolean traps, @Nullable KernelSymbols symbols) {
  private static final int HARDWARE = 0, SOFTWARE = 1;

  /** Throws {@link IllegalStateException} with the cause and the cure. */
  public static CounterPlan of(CaptureOptions options, LiveProcess process) {
    Event event = options.event();
    // Any other signal would wake the thread that is about to sleep. This one waits for its return.
    boolean traps = event == Event.CONTEXT_SWITCHES;
    if (traps && !KernelRights.isAtLeast(6, 1)) {
      throw new IllegalStateException(
          "context-switches needs Linux 6.1 or later; use the event wall instead.");
    }
    if (PerfRing.isFatalToAsk(KernelRights.isAtLeast(5, 16))) {
      throw new IllegalStateException(KernelRights.filtered("The kernel's counters"));
    }
    int pid = process.visibleThreads().pid();
    boolean needsKernel = options.kernel() || traps;
    int errno = PerfRing.tryOut(request(options, true, 0), pid);
    boolean countsKernel = errno == 0;
    if (errno == KernelRights.EACCES && !needsKernel) {
      errno = PerfRing.tryOut(request(options, false, 0), pid);
    }
    if (errno != 0) {
      throw new IllegalStateException(KernelRights.refusal(event, needsKernel, errno));
    }
    KernelSymbols symbols = options.kernel() ? readSymbols() : null;
    int signal = process.probe().counterSignal(traps);
    if (signal == 0) {
      throw new IllegalStateException(
          "The application handles "
              + (traps ? "SIGTRAP" : "both SIGURG and SIGSTKFLT")
              + ", so the kernel's counters have no signal. Use the event cpu or wall instead.");
    }
    return new CounterPlan(request(options, countsKernel, signal), traps, symbols);
  }

  private static PerfRing.Request request(CaptureOptions options, boolean inKernel, int signal) {
    record Counter(int type, int config) {}
    Counter counter =
        switch (options.event()) {
          case CPU -> new Counter(SOFTWARE, 0);
          case PAGE_FAULTS -> new Counter(SOFTWARE, 2);
          case CONTEXT_SWITCHES -> new Counter(SOFTWARE, 3);
          case CYCLES -> new Counter(HARDWARE, 0);
          case INSTRUCTIONS -> new Counter(HARDWARE, 1);
          case CACHE_MISSES -> new Counter(HARDWARE, 3);
          case BRANCH_MISSES -> new Counter(HARDWARE, 5);
          default -> throw new IllegalArgumentException(options.event() + " has no counter");
        };
    long period = InterruptGenerator.of(options).interval();
    return new PerfRing.Request(
        counter.type(), counter.config(), period, inKernel, options.kernel(), signal);
  }

  private static KernelSymbols readSymbols() {
    HeapRoom.require(
        KernelSymbols.HEAP_BYTES,
        "The table of the kernel's symbols",
        "Use the stackweave command, which has its own heap.");
    try (InputStream in = new FileInputStream("/proc/kallsyms")) {
      KernelSymbols symbols = KernelSymbols.read(in);
      if (symbols.isEmpty()) {
        throw new IllegalStateException(KernelRights.hiddenSymbols());
      }
      return symbols;
    } catch (IOException e) {
      throw new IllegalStateException(KernelRights.hiddenSymbols(), e);
    }
  }
}
