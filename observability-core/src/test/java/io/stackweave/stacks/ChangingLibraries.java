package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
import io.stackweave.Ways;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.probe.SpanTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/**
 * Checks names while libraries come, go and are replaced. The arguments are chain.c, and two builds
 * of plugin.c.
 */
public final class ChangingLibraries {
  private static final List<String> WORK = List.of("work_one", "work_two");

  private ChangingLibraries() {}

  public static void main(String[] arguments) throws Exception {
    System.load(arguments[0]);
    try (Stackweave stackweave = Ways.open()) {
      for (long rounds : new long[] {1_000_000, 60_000_000}) {
        checkTurns(stackweave, List.of(arguments[1], arguments[2]), rounds);
      }
      checkReplacedFile(
          stackweave, Path.of(arguments[1]), Path.of(arguments[2]), Path.of(arguments[3]));
    }
  }

  /** Each sample's span says which library was running. */
  private static void checkTurns(Stackweave stackweave, List<String> plugins, long rounds) {
    Set<Long> addresses = new HashSet<>();
    long id = stackweave.start(CaptureOptions.parse("interval=1ms duration=5m threads=main"));
    int turns = (int) (600_000_000 / rounds);
    for (int turn = 0; turn < turns; turn++) {
      SpanTable.set(1, 1, 1 + turn % 2);
      addresses.add(Natives.runPlugin(plugins.get(turn % 2), rounds));
    }
    SpanTable.set(0, 0, 0);
    Recording recording = RecordedCapture.recordingOf(stackweave.stop(id));
    assertThat(addresses.size()).as("addresses are reused").isLessThan(turns / 2);
    for (Sample sample : recording.samples()) {
      if (sample.span() != null) {
        assertThat(Stacks.names(recording.definitions().stack(sample.context())))
            .doesNotContain(WORK.get(2 - (int) sample.span().span()))
            .contains("ChangingLibraries.checkTurns");
      }
    }
    assertThat(recording.samples().size()).isGreaterThan(20);
  }

  private static void checkReplacedFile(Stackweave stackweave, Path first, Path second, Path path)
      throws IOException {
    Files.copy(first, path);
    Stacks.start("plugin", () -> Natives.runPlugin(path.toString(), -1));
    while (!Files.readString(Path.of("/proc/self/maps"))
        .lines()
        .anyMatch(line -> line.contains("r-xp") && line.endsWith(path.toString()))) {
      LockSupport.parkNanos(1_000_000);
    }
    Files.delete(path);
    Files.copy(second, path);
    List<Frame> stack = Stacks.once(stackweave, "plugin", "work_one");
    Stacks.assertWhole(stack);
    assertThat(Stacks.names(stack)).startsWith("work_one", "plugin_run");
  }
}
