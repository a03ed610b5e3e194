package io.stackweave.internal.store.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.testing.Child;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills JVMs that do nothing but write and delete periods, so that each dies in the middle of that.
 * {@code -Dhistory.kills=100} gives the long form.
 */
class KilledWriterTest {
  private static final int KILLS = Integer.getInteger("history.kills", 8);

  @Test
  void theFolderCanAlwaysBeRead(@TempDir Path folder) throws IOException {
    Random random = new Random(1);
    List<String> warnings = new ArrayList<>();
    int drafts = 0;
    for (int pid = 1; pid <= KILLS; pid++) {
      try (Child writer =
          Jdk.JDK17
              .main(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"), Writer.class)
              .with(folder, pid)
              .start()) {
        writer.awaitOutput("written");
        LockSupport.parkNanos(random.nextLong(100_000_000));
      }

      List<Run> runs = Run.allIn(folder, warnings::add);
      assertThat(runs.get(0).name()).contains("-" + pid + "-");
      for (Run run : runs) {
        Recording read = new HistoryReader(run, warnings::add).read(null, null);
        assertThat(read.count()).isEqualTo(read.header().durationNanos() / Periods.SECOND);
      }
      assertThat(warnings).isEmpty();
      RunFolder last = new RunFolder(folder.resolve(runs.get(0).name()));
      drafts += last.files().stream().anyMatch(PeriodFile::draft) ? 1 : 0;
    }
    System.out.println(drafts + " of " + KILLS + " JVMs died while a file was being written");
  }

  static final class Writer {
    public static void main(String[] arguments) throws IOException {
      int pid = Integer.parseInt(arguments[1]);
      int first = pid * 100_000;
      HistoryFolder run = Periods.write(Path.of(arguments[0]), 64 << 10, pid, first, first + 1);
      System.out.println("written");
      for (int number = first + 1; number < first + 100_000; number++) {
        run.write(Periods.of(Event.CPU, pid, number));
      }
    }
  }
}
