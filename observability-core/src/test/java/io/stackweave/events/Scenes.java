package io.stackweave.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
import java.util.Locale;
import java.util.regex.Pattern;

/** What the child programs share. They count the truth themselves, and assert in the child. */
final class Scenes {
  private Scenes() {}

  interface Work {
    void run() throws Exception;
  }

  static long start(Stackweave stackweave, String options) {
    return stackweave.start(CaptureOptions.parse("duration=1h " + options));
  }

  static Capture during(Stackweave stackweave, String options, Work work) throws Exception {
    long id = start(stackweave, options);
    work.run();
    return stackweave.stop(id);
  }

  /** Collects garbage once the walker has had a turn, however starved it is. */
  static void collect(Stackweave stackweave) {
    stackweave.snapshot("main");
    System.gc();
  }

  /** The sum of the collapsed lines whose stack has a match of a regular expression. */
  static long sum(String collapsed, String pattern) {
    var stack = Pattern.compile(pattern);
    return collapsed
        .lines()
        .filter(line -> stack.matcher(line.substring(0, line.lastIndexOf(' '))).find())
        .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }

  static void assertNear(String collapsed, String pattern, long truth, double percent) {
    long seen = sum(collapsed, pattern);
    System.out.printf(Locale.ROOT, "%s: %.3f of %d%n", pattern, (double) seen / truth, truth);
    assertThat(seen)
        .as("%s in%n%s", pattern, collapsed)
        .isCloseTo(truth, withinPercentage(percent));
  }

  static Thread startThread(String name, Work work) {
    Thread thread = new Thread(unchecked(work), name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  static Runnable unchecked(Work work) {
    return () -> {
      try {
        work.run();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    };
  }
}
