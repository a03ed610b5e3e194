package io.stackweave.internal.store.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
import io.stackweave.internal.background.Clock;
import io.stackweave.internal.background.Supervisor;
import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Disks that hang or fail. */
@Timeout(120)
class HistoryWriterTest {
  private final Supervisor supervisor = new Supervisor(Clock.SYSTEM);
  private final List<String> onDisk = new CopyOnWriteArrayList<>();
  @TempDir Path folder;

  private interface Fault {
    void before(String period) throws IOException;
  }

  @Test
  void aDiskThatHangsHoldsUpNobodyAndGetsTheNewestPeriods() throws InterruptedException {
    Semaphore answers = new Semaphore(0);
    HistoryWriter writer = writer(period -> answers.acquireUninterruptibly());
    add(writer, 0, 1);
    await(answers::hasQueuedThreads);
    add(writer, 1, 30);
    writer.close();

    assertThat(writer.statusLine()).contains("0 periods written, 13 lost", "the disk was too slow");
    answers.release(100);
    await(() -> writer.statusLine().contains("17 periods written, 13 lost"));
    assertThat(onDisk).startsWith("p0", "p14").endsWith("p29");
  }

  @Test
  void eachFaultCostsOnePeriodAndIsInTheStatus() throws InterruptedException {
    HistoryWriter writer =
        writer(
            period -> {
              if (period.equals("p0")) {
                throw new OutOfMemoryError("injected");
              } else if (period.equals("p1")) {
                throw new FileSystemException("/disk/file", null, "No space left on device");
              }
            });
    add(writer, 0, 3);

    await(() -> supervisor.statusLines().toString().contains("it has resumed"));
    assertThat(onDisk).containsExactly("p2");
    assertThat(writer.statusLine())
        .contains("1 periods written, 2 lost", "No space left on device; make room there");
    writer.close();
  }

  @Test
  void aBadFolderIsKnownAtOnceAndMayBeMendedLater() throws Exception {
    Path inTheWay = Files.createFile(folder.resolve("history"));
    HistoryWriter writer =
        new HistoryWriter(
            Periods.settings(inTheWay, 1 << 20), supervisor.job("stackweave-history"));
    writer.start();

    await(() -> !supervisor.statusLines().isEmpty());
    assertThat(supervisor.statusLines().get(0))
        .contains(inTheWay + " is not a folder; set stackweave.continuous.history-dir");
    Files.delete(inTheWay);
    add(writer, 0, 1);
    await(() -> writer.statusLine().contains("1 periods written"));
    assertThat(Run.isHistory(inTheWay)).isTrue();
    writer.close();
  }

  private HistoryWriter writer(Fault fault) {
    PeriodDisk disk =
        new PeriodDisk() {
          @Override
          public void prepare() {}

          @Override
          public void write(Recording period) throws IOException {
            fault.before(Periods.in(period).get(0));
            onDisk.addAll(Periods.in(period));
          }
        };
    return new HistoryWriter(
        Periods.settings(folder, 1 << 20), disk, supervisor.job("stackweave-history"));
  }

  private static void add(HistoryWriter writer, int from, int to) {
    IntStream.range(from, to).forEach(number -> writer.add(Periods.of(Event.CPU, 7, number)));
  }

  private static void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(10);
    }
  }
}
