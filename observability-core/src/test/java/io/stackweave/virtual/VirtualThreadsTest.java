package io.stackweave.virtual;

import io.stackweave.testing.Jdk;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class VirtualThreadsTest {
  @TempDir Path folder;

  /** Debug files would only take time here. */
  private List<String> flags(String... more) {
    return Stream.concat(
            Stream.of("--enable-preview", "-Dstackweave.symbols.path=" + folder), Stream.of(more))
        .toList();
  }

  @ParameterizedTest
  @EnumSource(names = {"JDK21", "JDK25"})
  void aSnapshotCountsEachWaitingThreadAsTheJdkDoes(Jdk jdk) {
    jdk.main(flags(), Crowds.class, folder).run();
  }

  @Test
  void threadsThatTheJvmDoesNotListAreCounted() {
    Jdk.JDK25.main(flags("-Djdk.trackAllThreads=false"), Crowds.class).run();
  }

  @ParameterizedTest
  @EnumSource(names = {"JDK21", "JDK25"})
  void holdersDeadlocksAndPinsAreFound(Jdk jdk) {
    jdk.main(
            flags(
                "-Djdk.virtualThreadScheduler.parallelism=12",
                "-XX:CompileCommand=quiet",
                "-XX:TieredStopAtLevel=1",
                "-XX:CompileCommand=BackgroundCompilation,*Locks::compiledCaller,false"),
            Locks.class)
        .run();
  }

  @ParameterizedTest
  @EnumSource(names = {"JDK21", "JDK25"})
  void aWallProfileHasTheTimeParkedAndTheTimeRunning(Jdk jdk) {
    System.out.print(jdk + ": " + jdk.main(flags(), WallTimes.class).run());
  }
}
