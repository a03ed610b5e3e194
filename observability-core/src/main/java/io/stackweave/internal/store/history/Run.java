package io.stackweave.internal.store.history;

import io.stackweave.Event;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The finished periods that one run of one JVM has left, as a reader finds them. */
public final class Run {
  private static final int MAX_LISTED = 10;

  private final RunFolder folder;
  private final List<PeriodFile> files;

  private Run(RunFolder folder) throws IOException {
    this.folder = folder;
    files = folder.files().stream().filter(file -> !file.draft()).toList();
  }

  /** Whether it is a history folder, or the folder of one run, even with no finished period. */
  public static boolean isHistory(Path path) throws IOException {
    return Files.isDirectory(path)
        && Files.isReadable(path)
        && !(RunFolder.allIn(path).isEmpty() && new RunFolder(path).files().isEmpty());
  }

  /** The runs in a history folder, or the one whose own folder this is. The latest comes first. */
  public static List<Run> allIn(Path path, Consumer<String> warnings) throws IOException {
    List<Run> runs = new ArrayList<>(List.of(new Run(new RunFolder(path))));
    for (RunFolder folder : RunFolder.allIn(path)) {
      try {
        runs.add(new Run(folder));
      } catch (AccessDeniedException e) {
        warnings.accept("The run " + folder.name() + " is another user's; read it as that user.");
      }
    }
    runs.removeIf(run -> run.files.isEmpty());
    if (runs.isEmpty()) {
      throw new IOException(
          path
              + " holds no finished period that can be read; one is written every"
              + " continuous.period");
    }
    runs.sort(Comparator.comparing(Run::end).thenComparing(Run::name).reversed());
    return runs;
  }

  /**
   * Picks one of the runs.
   *
   * @param wanted empty or {@code latest}, {@code previous}, a process id, or a part of a name
   */
  public static Run choose(List<Run> runs, String wanted) {
    String word = wanted.strip().toLowerCase(Locale.ROOT);
    if (word.isEmpty() || word.equals("latest")) {
      return runs.get(0);
    }
    List<Run> matches =
        word.equals("previous")
            ? runs.stream().skip(1).limit(1).toList()
            : runs.stream()
                .filter(run -> run.name().equalsIgnoreCase(word) || run.folder.isOfProcess(word))
                .toList();
    // A number is a process id and nothing else, or a mistyped one would match some run's date.
    if (matches.isEmpty() && !word.matches("\\d+")) {
      matches =
          runs.stream().filter(run -> run.name().toLowerCase(Locale.ROOT).contains(word)).toList();
    }
    if (matches.size() != 1) {
      throw new IllegalArgumentException(
          (matches.isEmpty() ? "No run matches \"" : "Several runs match \"")
              + wanted.strip()
              + "\"; name one of these:"
              + list(matches.isEmpty() ? runs : matches));
    }
    return matches.get(0);
  }

  /** For people: each on a new line. */
  public static String list(List<Run> runs) {
    return runs.stream().limit(MAX_LISTED).map(run -> "\n  " + run).collect(Collectors.joining())
        + (runs.size() > MAX_LISTED ? "\n  and " + (runs.size() - MAX_LISTED) + " older ones" : "");
  }

  public String name() {
    return folder.name();
  }

  @Override
  public String toString() {
    return name()
        + " ("
        + String.join(", ", events())
        + ", until "
        + end().truncatedTo(ChronoUnit.SECONDS)
        + ")";
  }

  String defaultEvent() {
    String cpu = Event.CPU.toString();
    return events().contains(cpu) ? cpu : events().get(0);
  }

  /** Oldest first. There is at least one. */
  List<PeriodFile> filesOf(String event) {
    if (!events().contains(event)) {
      throw new IllegalArgumentException(
          "The run "
              + name()
              + " has no "
              + event
              + " samples; it has "
              + String.join(", ", events()));
    }
    return files.stream().filter(file -> file.event().equals(event)).toList();
  }

  public List<String> events() {
    return files.stream().map(PeriodFile::event).distinct().sorted().toList();
  }

  private Instant end() {
    return files.get(files.size() - 1).end();
  }
}
