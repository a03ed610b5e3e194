package io.stackweave.agent;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a JVM's collector has cost it, by its own log. */
final class GcLog {
  private static final Pattern HOLD_UP =
      Pattern.compile("(Pause \\w+|Allocation Stall).* (\\d+[.,]\\d+)ms$");

  private final Path file;
  private int linesRead;

  /**
   * @param full collections of the whole heap in one pause
   * @param stalls times that a thread waited for a concurrent collector to free memory
   * @param millis of these, and of all other pauses
   */
  record Cost(int full, int stalls, long millis) {}

  GcLog(Path file) {
    this.file = file;
  }

  String flag() {
    return "-Xlog:gc:file=" + file;
  }

  Cost sinceLastLook() throws IOException {
    List<String> lines = Files.readAllLines(file);
    int full = 0;
    int stalls = 0;
    double millis = 0;
    for (String line : lines.subList(linesRead, lines.size())) {
      Matcher holdUp = HOLD_UP.matcher(line);
      if (holdUp.find()) {
        full += holdUp.group(1).matches("Pause (Full|Degenerated)") ? 1 : 0;
        stalls += holdUp.group(1).endsWith("Stall") ? 1 : 0;
        millis += Double.parseDouble(holdUp.group(2).replace(',', '.'));
      }
    }
    linesRead = lines.size();
    return new Cost(full, stalls, Math.round(millis));
  }
}
