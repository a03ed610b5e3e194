package io.stackweave.examples.leaks;

import com.github.luben.zstd.Zstd;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Serves made-up requests, and grows. It ends by itself before it has taken a gigabyte. */
public final class Leaks {
  private static final Duration LIFE = Duration.ofMinutes(3);

  private Leaks() {}

  public static void main(String[] args) {
    Sessions sessions = new Sessions();
    Reports reports = new Reports();
    Exports exports = new Exports();
    // The first call unpacks and loads the library.
    Zstd.compress(new byte[1]);
    System.out.println("Leaking as process " + ProcessHandle.current().pid() + "; Ctrl-C ends it");
    long end = System.nanoTime() + LIFE.toNanos();
    for (long request = 0; System.nanoTime() - end < 0; request++) {
      sessions.open("visitor-" + request);
      byte[] report = reports.render(request);
      exports.archive(report);
      if (request % 2 == 0) {
        exports.preview(report);
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
    }
  }
}
