package io.stackweave.internal.outside;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.CodePatterns;
import io.stackweave.internal.outside.access.FatalSignal;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.walker.Walk;
import io.stackweave.walker.PhysicalFrame;
import java.util.Optional;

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

  /** As in {@code SIGSEGV at address 0x10}. */
  static String cause(OutsideJvm jvm, OutsideThread thread, Walk walk) {
    return firstSignal(jvm, thread, walk)
        .or(jvm.access::fatalSignal)
        .map(FatalSignal::describe)
        .orElse("a fatal error in the JVM");
  }

  private static Optional<FatalSignal> firstSignal(
      OutsideJvm jvm, OutsideThread thread, Walk walk) {
    Architecture architecture = jvm.facts().architecture();
    CodePatterns patterns = architecture.patterns(jvm.memory);
    for (int frame = walk.size() - 1; frame > 0; frame--) {
      try {
        if (walk.place(frame).kind() == PhysicalFrame.Kind.NATIVE
            && patterns.isSignalReturn(walk.pc(frame))) {
          long info = walk.sp(frame) + architecture.kernel().signalInfoAt();
          FatalSignal signal = FatalSignal.read(thread.tid, jvm.memory, info);
          if (signal.isFatal()) {
            return Optional.of(signal);
          }
        }
      } catch (Unreadable leftOut) {
        // A later frame may still tell.
      }
    }
    return Optional.empty();
  }
}
