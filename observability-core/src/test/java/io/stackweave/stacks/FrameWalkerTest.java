package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.testing.Jdk;
import io.stackweave.testing.LongTermJdks;
import io.stackweave.walker.FrameWalker;
import io.stackweave.walker.ThreadContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;

class FrameWalkerTest {
  /**
   * The JVM that made the recording is gone, so the walker can read nothing but through the
   * interface.
   */
  @ParameterizedTest
  @LongTermJdks
  void hardStacksReplayAndSurviveDamage(Jdk jdk, @TempDir Path folder) throws IOException {
    jdk.main(List.of(), HardStacks.class, Natives.build(), folder).run();

    try (FrameWalker walker =
        FrameWalker.open(
            RecordedMemory.load(folder.resolve("memory")),
            Files.readString(folder.resolve("process")))) {
      for (String name : List.of("callback", "hopeless", "signal-handler", "untabled")) {
        ThreadContext context = ThreadContext.fromBytes(Files.readAllBytes(folder.resolve(name)));
        assertThat(HardStacks.frames(walker, context))
            .as(name)
            .isEqualTo(Files.readAllLines(folder.resolve(name + ".frames")))
            .anyMatch(frame -> frame.startsWith("INTERPRETED java.lang.Thread.run"));
        HardStacks.damage(walker, context, 300);
      }
    }
  }

  @Test
  void aProcessThatIsNoHotSpotIsRefused() {
    assertThatThrownBy(() -> FrameWalker.open((address, into, offset, length) -> false, "1\n21"))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("does not export gHotSpotVM");
  }

  @Test
  void foreignBytesAndDescriptionsAreRefused() {
    assertThatThrownBy(() -> ThreadContext.fromBytes(new byte[1000]))
        .hasMessageContaining("not a thread context");
    assertThatThrownBy(() -> FrameWalker.open((address, into, offset, length) -> false, "2\n21"))
        .hasMessageContaining("version 1");
  }
}
