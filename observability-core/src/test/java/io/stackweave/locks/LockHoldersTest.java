package io.stackweave.locks;

import io.stackweave.internal.outside.Outside;
import io.stackweave.outside.Subject;
import io.stackweave.testing.Child;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.LongTermJdks;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Who holds the locks that threads wait for, in dumps from inside and from outside. */
class LockHoldersTest {
  /**
   * An inlined frame is only that of the nearest call, so the two that are the oracle stay apart.
   */
  private static final List<String> FLAGS =
      List.of(
          "-XX:CompileCommand=quiet",
          "-XX:CompileCommand=dontinline,*BusyLocks::*side",
          "-Dstackweave.symbols.path=/nonexistent",
          "-Djdk.virtualThreadScheduler.parallelism=16");

  @ParameterizedTest
  @CsvSource({"JDK17, platform", "JDK21, virtual", "JDK25, virtual"})
  void aBusyLockHasOneHolderWhoseStackHoldsIt(Jdk jdk, String threads) {
    System.out.print(jdk.main(FLAGS, BusyLocks.class, threads).run());
  }

  @ParameterizedTest
  @EnumSource(names = {"JDK17", "JDK25"})
  void soItHasFromOutside(Jdk jdk) throws IOException {
    try (Child child = jdk.main(FLAGS, BusyLocks.class, "wait").start();
        Outside outside = open(child)) {
      BusyLocks.check(() -> outside.dump("*-sleeps-*,*-spins-*"));
    }
  }

  /** JDK 21 waits for a class in another way than 17 and 25. */
  @ParameterizedTest
  @LongTermJdks
  void aWaitCountsWhicheverWayTheThreadCameToIt(Jdk jdk) throws IOException {
    try (Child child = jdk.main(FLAGS, IndirectWaits.class).start();
        Outside outside = open(child)) {
      IndirectWaits.check(() -> outside.dump(""));
    }
  }

  private static Outside open(Child child) throws IOException {
    child.awaitOutput("(?m)^ready$");
    return Outside.ofProcess(child.process().pid(), Subject.SETTINGS);
  }
}
