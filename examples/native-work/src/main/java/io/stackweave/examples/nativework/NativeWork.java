package io.stackweave.examples.nativework;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Runs until it is ended. With {@code --deadlock}, two more threads lock each other out. */
public final class NativeWork {
  private NativeWork() {}

  public static void main(String[] args) {
    boolean deadlock = List.of(args).equals(List.of("--deadlock"));
    if (args.length > 0 && !deadlock) {
      System.err.println("Usage: java -jar stackweave-example-native-work.jar [--deadlock]");
      System.exit(2);
    }
    byte[] log = AccessLog.generate(8_000);
    Archive archive = new Archive();
    for (int i = 1; i <= 3; i++) {
      repeat("archiver-" + i, 0, () -> archive.append(log));
    }
    Uploader uploader = new Uploader();
    repeat("uploader", 20, () -> uploader.gzip(log));
    Index index = new Index(log);
    repeat("indexer", 20, index::sort);
    if (deadlock) {
      new Cache().deadlock();
    }
    System.out.println("Working as process " + ProcessHandle.current().pid() + "; Ctrl-C ends it");
  }

  private static void repeat(String name, long pauseMillis, Runnable work) {
    Runnable loop =
        () -> {
          while (true) {
            work.run();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pauseMillis));
          }
        };
    new Thread(loop, name).start();
  }
}
