package io.stackweave.agent.internal.cli;

import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.text.Names;
import io.stackweave.internal.store.history.HistoryReader;
import io.stackweave.internal.store.history.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which part of a history folder a command reads. */
final class HistoryOptions {
  private static final Duration LAST_MINUTES = Duration.ofMinutes(5);

  @Option(
      names = "--last",
      paramLabel = "TIME",
      description = "Of a history folder, read only this much before its end, as in 2m.")
  private String last = "";

  @Option(
      names = "--run",
      paramLabel = "RUN",
      description =
          "Of a history folder, the JVM's run to read: latest (the default), previous, a process"
              + " id, or a part of a run's name. diff takes one for each side, as in"
              + " previous,latest.")
  private String run = "";

  /** A stretch of time that counts back from an end. */
  static Duration window(String text) {
    Duration window = Settings.empty().with("--last", text).duration("--last", Duration.ZERO);
    if (window.toMillis() < 10 || window.compareTo(Duration.ofDays(1)) > 0) {
      throw new IllegalArgumentException("--last is \"" + text + "\"; allowed: 10ms to 24h");
    }
    return window;
  }

  /** Refuses options that would have no effect on these inputs. */
  void checkFor(List<Path> inputs) throws IOException {
    if (runs().size() > inputs.size()) {
      throw new IllegalArgumentException("--run names more runs than there are inputs");
    }
    for (Path input : inputs) {
      String[] names = input.toFile().list();
      if (names != null && names.length == 0) {
        throw new IOException(
            input + " is empty. A history folder gets its first file after one continuous.period");
      }
      if (Run.isHistory(input)) {
        return;
      }
    }
    if (!last.isBlank() || !run.isBlank()) {
      throw new IllegalArgumentException(
          "--last and --run are for a history folder, and "
              + inputs.get(0)
              + " is not one; for a part of a single capture, use --from and --to");
    }
  }

  /**
   * Reads a run, and tells the user which it is.
   *
   * @param place the folder's among the command's inputs
   */
  Recording read(Path folder, int place, @Nullable Event event) throws IOException {
    Duration window = last.isBlank() ? null : window(last);
    return new HistoryReader(choose(folder, place), HistoryOptions::warn).read(event, window);
  }

  /** Each event of a run, by default in its last minutes, which tell most of how it ended. */
  List<Recording> readEvery(Path folder) throws IOException {
    Duration window = last.isBlank() ? LAST_MINUTES : window(last);
    Run chosen = choose(folder, 0);
    List<Recording> recordings = new ArrayList<>();
    for (String event : chosen.events()) {
      recordings.add(
          new HistoryReader(chosen, HistoryOptions::warn)
              .read(CaptureOptions.event(event), window));
    }
    return recordings;
  }

  void refuseForProcess() {
    if (!last.isBlank() || !run.isBlank()) {
      throw new IllegalArgumentException(
          "--last and --run are for a history folder; for a running JVM, use --duration");
    }
  }

  private Run choose(Path folder, int place) throws IOException {
    List<Run> all = Run.allIn(folder, HistoryOptions::warn);
    String wanted = runs().get(Math.min(place, runs().size() - 1));
    Run chosen = Run.choose(all, wanted);
    System.err.println("Reading the run " + chosen + ".");
    if (all.size() > 1 && wanted.isBlank()) {
      System.err.println(
          "Other runs, which --run can name:" + Run.list(all.subList(1, all.size())));
    }
    return chosen;
  }

  private List<String> runs() {
    return List.of(run.split(",", -1));
  }

  private static void warn(String warning) {
    System.err.println(Names.oneLine(warning));
  }
}
