package io.stackweave.internal.store.history;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.otf2.ArchiveFiles;
import io.stackweave.internal.output.otf2.RecordingReader;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the periods of a run as one recording. The run's JVM may still be writing and deleting. */
public final class HistoryReader {
  private static final Duration ALL = Duration.ofDays(36_500);

  private final Run run;
  private final Consumer<String> warnings;
  private int damaged;

  /** Each damaged file gets a warning, and costs only its own period. */
  public HistoryReader(Run run, Consumer<String> warnings) {
    this.run = run;
    this.warnings = warnings;
  }

  /**
   * Joins the periods.
   *
   * @param event null for CPU, or else for what the run has
   * @param last how much to take, back from the end of the last period; null for all
   */
  public Recording read(@Nullable Event event, @Nullable Duration last) throws IOException {
    String wanted = event == null ? run.defaultEvent() : event.toString();
    List<PeriodFile> files = new ArrayList<>(run.filesOf(wanted));
    Recording newest = null;
    while (newest == null && !files.isEmpty()) {
      newest = readOrWarn(files.remove(files.size() - 1));
    }
    if (newest == null) {
      throw new IOException(
          "No " + wanted + " period of the run " + run.name() + " can be read; try another run");
    }
    long start = PeriodJoiner.end(newest) - Objects.requireNonNullElse(last, ALL).toNanos();
    PeriodJoiner joiner = new PeriodJoiner(start);
    for (PeriodFile file : files) {
      // A name has the end to the millisecond.
      boolean inside = file.end().plusMillis(1).isAfter(Instant.EPOCH.plusNanos(start));
      Recording period = inside ? readOrWarn(file) : null;
      if (period != null) {
        joiner.add(period);
      }
    }
    joiner.add(newest);
    if (last != null) {
      joiner.noteIfShorter("The history");
    }
    if (damaged > 0) {
      joiner.note(
          (damaged == 1 ? "1 damaged period is" : damaged + " damaged periods are") + " left out.");
    }
    return joiner.finish(0, "the history of run " + run.name());
  }

  private @Nullable Recording readOrWarn(PeriodFile file) {
    try (ArchiveFiles archive = ArchiveFiles.open(file.path())) {
      Recording period = RecordingReader.read(archive);
      if (!period.header().event().toString().equals(file.event())) {
        throw new IOException("it is a " + period.header().event() + " profile");
      }
      return period;
    } catch (IOException e) {
      if (Files.exists(file.path())) {
        damaged++;
        warnings.accept("Leaving out the damaged " + file.path() + ": " + cause(e, file));
      }
      return null;
    }
  }

  /** Without the path again, and without advice that is meant for a download. */
  private static String cause(IOException fault, PeriodFile file) {
    return String.valueOf(fault.getMessage())
        .replace(file.path().toString(), "")
        .replaceFirst("^[!/:,\\s]+", "")
        .replaceFirst("; [^;]*$", "");
  }
}
