package io.stackweave.internal.store.history;

import static io.stackweave.internal.store.history.Periods.ORIGIN;
import static io.stackweave.internal.store.history.Periods.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes known periods, and reads back what the folder has kept. */
class HistoryFolderTest {
  private static final long PLENTY = 100 << 20;
  private static final long FILE = 4096;

  private final List<String> warnings = new ArrayList<>();
  @TempDir Path folder;

  @Test
  void aRunKeepsItsRetentionAndReadsAsOneTimeline() throws IOException {
    Periods.write(folder, PLENTY, 7, 0, 10);

    Recording all = read("", null);
    assertThat(Periods.in(all)).containsExactly("p4", "p5", "p6", "p7", "p8", "p9");
    assertThat(all.count()).isEqualTo(60);
    assertThat(all.header().startNanos()).isEqualTo(ORIGIN + 40 * SECOND);
    assertThat(all.header().durationNanos()).isEqualTo(60 * SECOND);
    assertThat(all.header().notes()).isEmpty();

    Recording last = read("", Duration.ofSeconds(15));
    assertThat(Periods.in(last)).containsExactly("p8", "p9");
    assertThat(last.count()).isEqualTo(15);
    assertThat(read("", Duration.ofHours(1)).header().notes())
        .containsExactly("The history holds only the last 60 s.");
  }

  @Test
  void everythingIsPrivateToTheUser() throws IOException {
    Path history = folder.resolve("new/history");
    Periods.write(history, PLENTY, 7, 0, 1);

    try (Stream<Path> paths = Files.walk(history)) {
      assertThat(paths)
          .map(path -> PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
          .containsExactly("rwx------", "rwx------", "rw-------");
    }
  }

  @Test
  void aPredecessorsLastMinutesGoOnlyWhenTheSizeForcesThem() throws IOException {
    Periods.write(folder, 10 * FILE, 7, 0, 4);
    Path own = Files.writeString(folder.resolve("notes.txt"), "mine");
    Periods.write(folder, 10 * FILE, 8, 1_000, 1_050);
    assertThat(Periods.in(read("previous", null))).containsExactly("p0", "p1", "p2", "p3");

    Periods.write(folder, 10 * FILE, 9, 2_000, 2_003);
    assertThat(Periods.in(read("7", null))).containsExactly("p3");

    Periods.write(folder, 10 * FILE, 10, 3_000, 3_002);
    assertThat(RunFolder.allIn(folder)).hasSize(3);
    assertThat(periodFiles()).hasSize(10);
    assertThat(own).exists();
  }

  @Test
  void aPeriodOverTheSizeDeletesNothing() throws IOException {
    Periods.write(folder, PLENTY, 7, 0, 2);

    assertThatIOException()
        .isThrownBy(() -> Periods.write(folder, FILE - 1, 8, 5, 6))
        .withMessageContaining("raise stackweave.continuous.history-size");
    assertThat(periodFiles()).hasSize(2);
  }

  @Test
  void jvmsThatShareTheFolderStayWithinItsSize() throws Exception {
    ExecutorService jvms = Executors.newFixedThreadPool(4);
    List<Callable<Integer>> runs =
        LongStream.range(0, 4).<Callable<Integer>>mapToObj(pid -> () -> written(pid)).toList();
    int written = 0;
    for (Future<Integer> run : jvms.invokeAll(runs)) {
      written += run.get();
    }
    jvms.shutdown();

    assertThat(written).isGreaterThanOrEqualTo(40);
    assertThat(periodFiles()).hasSizeBetween(1, 12);
    for (Run run : Run.allIn(folder, warnings::add)) {
      assertThat(new HistoryReader(run, warnings::add).read(null, null).count() % 10).isZero();
    }
    assertThat(warnings).isEmpty();
  }

  @Test
  void twinsGetFoldersOfTheirOwnAndADeletedOneComesBack() throws IOException {
    HistoryFolder first = Periods.write(folder, PLENTY, 1, 0, 1);
    Path file = periodFiles().get(0);
    Periods.write(folder, PLENTY, 1, 0, 2);
    Files.delete(file);
    Files.delete(file.getParent());
    first.write(Periods.of(Event.CPU, 1, 5));

    assertThat(Run.allIn(folder, warnings::add))
        .map(Run::name)
        .containsExactly("20270115-080000-1-shop_1", "20270115-080000-1-shop_1-2");
    assertThat(Periods.in(read(" 20270115-080000-1-SHOP_1 ", null))).containsExactly("p5");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read("1", null))
        .withMessageContainingAll("Several runs", "shop_1-2 (cpu, until 2027-01-15T08:00:20Z)");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read("2027", null))
        .withMessageContaining("No run matches");
  }

  @Test
  void eachEventIsReadApart() throws IOException {
    Periods.write(folder, PLENTY, 7, 0, 1).write(Periods.of(Event.WALL, 7, 0));
    HistoryReader reader =
        new HistoryReader(Run.allIn(folder, warnings::add).get(0), warnings::add);

    assertThat(reader.read(null, null).header().event()).isEqualTo(Event.CPU);
    assertThat(reader.read(Event.WALL, null).samples())
        .isEqualTo(Periods.of(Event.WALL, 7, 0).samples());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> reader.read(Event.LOCK, null))
        .withMessageEndingWith("has no lock samples; it has cpu, wall");
  }

  @Test
  void aDamagedFileCostsOnlyItsOwnPeriod() throws IOException {
    Periods.write(folder, PLENTY, 7, 0, 3);
    Random random = new Random(1);
    for (int victim = 0; victim < 3; victim++) {
      Path file = periodFiles().get(victim);
      byte[] whole = Files.readAllBytes(file);
      List<String> others = new ArrayList<>(List.of("p0", "p1", "p2"));
      others.remove(victim);
      for (int trial = 0; trial < 60; trial++) {
        byte[] bytes = Arrays.copyOf(whole, trial % 3 == 0 ? trial * 20 : whole.length);
        if (trial % 3 != 0) {
          bytes[random.nextInt(bytes.length)] ^= (byte) (1 + random.nextInt(255));
        }
        Files.write(file, bytes);
        warnings.clear();

        Recording read = read("", null);

        // Some bytes of a zip, such as its dates, make no difference.
        assertThat(read.count()).isEqualTo(warnings.isEmpty() ? 30 : 20);
        if (!warnings.isEmpty()) {
          assertThat(Periods.in(read)).isEqualTo(others);
          assertThat(warnings).singleElement().asString().contains(file.toString());
          assertThat(read.header().notes()).contains("1 damaged period is left out.");
          assertThat(read.header().notes().contains("Nothing is known from 10.0 s to 20.0 s."))
              .isEqualTo(victim == 1);
        }
      }
      Files.write(file, whole);
    }
  }

  @Test
  void aDraftIsNeverRead() throws IOException {
    Periods.write(folder, PLENTY, 7, 0, 2);
    Path newest = periodFiles().get(1);
    Files.move(newest, Path.of(newest + ".part"));

    assertThat(Periods.in(read("", null))).containsExactly("p0");
    assertThat(warnings).isEmpty();
  }

  /** A run that has fallen far behind the others may have its own draft deleted as the oldest. */
  private int written(long pid) {
    HistoryFolder run = new HistoryFolder(Periods.settings(folder, 12 * FILE));
    int written = 0;
    for (int number = 0; number < 40; number++) {
      try {
        run.write(Periods.of(Event.CPU, pid, number));
        written++;
      } catch (IOException e) {
        assertThat(e).isInstanceOf(java.nio.file.NoSuchFileException.class);
      }
    }
    return written;
  }

  private Recording read(String run, Duration last) throws IOException {
    return new HistoryReader(Run.choose(Run.allIn(folder, warnings::add), run), warnings::add)
        .read(null, last);
  }

  private List<Path> periodFiles() throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.filter(path -> path.toString().contains(".otf2.zip")).sorted().toList();
    }
  }
}
