package io.stackweave.agent.internal.cli.terminal;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Waits out a profile, with a bar on a terminal and one line anywhere else. */
public final class Progress {
  private static final int WIDTH = 20;
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final String CLEAR_LINE = "\r\033[K";

  private Progress() {}

  public static void await(String title, Duration duration, Future<?> earlyEnd)
      throws InterruptedException {
    boolean terminal = Terminal.ERROR.isPresent();
    System.err.println("Taking " + title + "; Ctrl-C ends it early");
    long total = duration.toNanos();
    long start = System.nanoTime();
    for (long spent = 0; spent < total && !earlyEnd.isDone(); spent = System.nanoTime() - start) {
      if (terminal) {
        System.err.print(CLEAR_LINE + bar(spent, total));
      }
      TimeUnit.NANOSECONDS.sleep(Math.min(TICK_NANOS, total - spent));
    }
    if (terminal) {
      System.err.print(CLEAR_LINE);
    }
  }

  /** For work whose length is not known, and which has no part of a result. */
  public static void await(String doing, CompletableFuture<?> end) {
    System.err.println(doing + "; Ctrl-C gives up");
    end.exceptionally(failure -> null).join();
  }

  private static String bar(long spentNanos, long totalNanos) {
    int filled = (int) (WIDTH * spentNanos / totalNanos);
    return ("[" + "#".repeat(filled) + ".".repeat(WIDTH - filled) + "] ")
        + (spentNanos / 1_000_000_000
            + " of "
            + (totalNanos + 999_999_999) / 1_000_000_000
            + " s ");
  }
}
