package io.stackweave.internal.outside;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.CodePatterns;
import io.stackweave.internal.arch.KernelLayout;
import io.stackweave.internal.arch.SignalInfo;
import io.stackweave.internal.definitions.properties.Troubles;
import io.stackweave.internal.outside.access.Access;
import io.stackweave.internal.outside.access.CopyPlan;
import io.stackweave.internal.outside.access.FatalSignal;
import io.stackweave.internal.outside.access.ThreadCopy;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.walker.stack.Walk;
import io.stackweave.walker.PhysicalFrame;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Tells which thread crashed, and of what. The JVM catches a fault, writes its report and then
 * aborts, so the core names SIGABRT, and the first signal is found on the thread's stack.
 */
final class Crash {
  private Crash() {}

  /** The VM knows best, since another of its threads may be the one that aborts. */
  static Optional<OutsideThread> thread(OutsideJvm jvm) {
    return jvm.roster.threads().stream()
        .filter(
            thread -> jvm.vm != null && thread.entry != null && jvm.vm.hasCrashedIn(thread.entry))
        .findFirst()
        .or(() -> jvm.access.fatalSignal().map(signal -> jvm.roster.byTid(signal.tid())));
  }

  /** Whether a thread died with no handler, as one that blocks signals does, at a bad pc. */
  static boolean diedAtBadPc(Access access, int tid, ThreadCopy copy) {
    long pc = copy.registers()[access.architecture().registers().pc()];
    return access
        .fatalSignal()
        .filter(signal -> signal.tid() == tid && signal.info().isFetchAt(pc))
        .isPresent();
  }

  /** The properties that say what the thread crashed of. */
  static Map<String, String> describe(OutsideJvm jvm, OutsideThread thread, Walk walk) {
    return handledFault(jvm, thread, walk)
        .or(() -> jvm.access.fatalSignal().map(signal -> lastFault(jvm, thread, signal)))
        .map(
            fault ->
                Map.of(
                    Troubles.CRASHED,
                    fault.signal.describe(),
                    Troubles.CRASH_DETAILS,
                    String.join("\n", fault.explain())))
        .orElse(Map.of(Troubles.CRASHED, "a fatal error in the JVM"));
  }

  private static Fault lastFault(OutsideJvm jvm, OutsideThread thread, FatalSignal signal) {
    ThreadCopy copy =
        signal.tid() == thread.tid
            ? jvm.access.copy(thread.tid, new CopyPlan(new long[0], 0, 0, true))
            : null;
    return new Fault(jvm, thread, signal, copy == null ? new long[0] : copy.registers());
  }

  private static Optional<Fault> handledFault(OutsideJvm jvm, OutsideThread thread, Walk walk) {
    Architecture architecture = jvm.facts().architecture();
    CodePatterns patterns = architecture.patterns(jvm.memory);
    KernelLayout kernel = architecture.kernel();
    for (int frame = walk.size() - 1; frame > 0; frame--) {
      try {
        if (walk.place(frame).kind() == PhysicalFrame.Kind.NATIVE
            && patterns.isSignalReturn(walk.pc(frame))) {
          long sp = walk.sp(frame);
          FatalSignal signal =
              new FatalSignal(
                  thread.tid, SignalInfo.read(jvm.memory::word, sp + kernel.signalInfoAt()));
          if (signal.isFatal()) {
            long[] registers =
                IntStream.range(0, architecture.registers().count())
                    .mapToLong(register -> jvm.memory.word(kernel.savedAt(sp, register)))
                    .toArray();
            return Optional.of(new Fault(jvm, thread, signal, registers));
          }
        }
      } catch (Unreadable leftOut) {
        // A later frame may still tell.
      }
    }
    return Optional.empty();
  }
}
