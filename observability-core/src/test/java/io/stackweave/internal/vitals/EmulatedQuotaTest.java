package io.stackweave.internal.vitals;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.definitions.vitals.Vitals;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.otf2.Otf2Archive;
import io.stackweave.testing.EmulatedJdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real limits, in a kernel that is the test's own. */
@Tag("matrix")
class EmulatedQuotaTest {
  private static final String FIRST_VERSION =
      """
      G=/sys/fs/cgroup; mount -t tmpfs none $G
      for c in cpu memory; do
        mkdir $G/$c && mount -t cgroup -o $c none $G/$c && mkdir $G/$c/pod
        echo $$ >$G/$c/pod/cgroup.procs
      done
      echo 80000 >$G/cpu/pod/cpu.cfs_quota_us; echo 900M >$G/memory/pod/memory.limit_in_bytes
      """;
  private static final String SECOND_VERSION =
      """
      G=/sys/fs/cgroup; mount -t cgroup2 none $G
      echo +cpu +memory >$G/cgroup.subtree_control; mkdir $G/pod; echo $$ >$G/pod/cgroup.procs
      echo 80000 100000 >$G/pod/cpu.max; echo 900M >$G/pod/memory.max
      """;

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void throttledTimeAgreesWithTheKernels(int version, @TempDir Path folder) throws IOException {
    EmulatedJdk jdk = EmulatedJdk.JDK17;
    String stat = "/sys/fs/cgroup/" + (version == 1 ? "cpu/" : "") + "pod/cpu.stat";
    List<String> flags = List.of("-XX:TieredStopAtLevel=1", "-Dstackweave.symbols.path=/none");
    String script =
        (version == 1 ? FIRST_VERSION : SECOND_VERSION) + jdk.main(flags, Busy.class, stat);
    String printed = jdk.boot(folder, script).run();

    Matcher told = Pattern.compile("throttled (\\d+) in /job/(\\S+)").matcher(printed);
    assertThat(told.find()).as(printed).isTrue();
    long nanos = Long.parseLong(told.group(1));
    Vitals vitals =
        RecordedCapture.recordingOf(Otf2Archive.readCapture(folder.resolve(told.group(2))))
            .vitals();
    System.out.println(vitals.nanos(Mark.Kind.THROTTLED) + " ns in marks; " + printed);
    assertThat(nanos).isPositive();
    assertThat(vitals.nanos(Mark.Kind.THROTTLED)).isCloseTo(nanos, withinPercentage(10));
    assertThat(vitals.last(Counter.CORES_ALLOWED)).hasValue(800);
    assertThat(vitals.last(Counter.CONTAINER_LIMIT)).hasValue(900L << 20);
    assertThat(vitals.last(Counter.CONTAINER_MEMORY).orElseThrow())
        .isBetween(20L << 20, 900L << 20);
  }

  static final class Busy {
    public static void main(String[] arguments) throws IOException {
      Path stat = Path.of(arguments[0]);
      CaptureOptions options = CaptureOptions.of(Event.CPU).withDuration(Duration.ofMinutes(5));
      try (Stackweave stackweave = Stackweave.open(Settings.empty())) {
        // The first capture loads classes, and is throttled for that before it begins.
        stackweave.stop(stackweave.start(options));
        long id = stackweave.start(options);
        long before = throttled(stat);
        for (long end = System.nanoTime() + 12_000_000_000L; System.nanoTime() - end < 0; ) {
          Thread.onSpinWait();
        }
        long nanos = throttled(stat) - before;
        Path saved = stackweave.stop(id).save("otf2", Path.of("/job"));
        System.out.println("throttled " + nanos + " in " + saved);
      }
    }

    private static long throttled(Path stat) throws IOException {
      Matcher line =
          Pattern.compile("throttled_(usec|time) (\\d+)").matcher(Files.readString(stat));
      return line.find()
          ? Long.parseLong(line.group(2)) * (line.group(1).equals("usec") ? 1000 : 1)
          : 0;
    }
  }
}
