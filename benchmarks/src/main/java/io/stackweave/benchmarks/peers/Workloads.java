package io.stackweave.benchmarks.peers;

import com.github.luben.zstd.Zstd;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * Programs to profile. Each call does a fraction of a second of work, or for javac a few seconds.
 */
final class Workloads {
  private static final int DEPTH = 150;
  private static volatile long sink;

  private Workloads() {}

  interface Step {
    void run() throws Exception;
  }

  static Step named(String name) throws IOException, ReflectiveOperationException {
    return switch (name) {
      case "deep" -> () -> descend(DEPTH, Workloads::spin);
      case "javac" -> javac();
      case "service" -> HostedShop.start();
      case "sqlite" -> Workloads::sqlite;
      case "zstd" -> Workloads::zstd;
      default ->
          throw new IllegalArgumentException(
              "Unknown workload " + name + "; allowed: deep, javac, service, sqlite, zstd");
    };
  }

  /** Runs it on a thread of its own until the result is closed. */
  static AutoCloseable inBackground(Step step) {
    AtomicBoolean done = new AtomicBoolean();
    java.util.concurrent.FutureTask<Boolean> loop =
        new java.util.concurrent.FutureTask<>(
            () -> {
              while (!done.get()) {
                step.run();
              }
              return true;
            });
    start("workload", loop);
    return () -> {
      done.set(true);
      loop.get();
    };
  }

  /** Works for 7 ms, and then rests so many times as long. */
  static Step resting(Step step, int times) {
    return () -> {
      long start = System.nanoTime();
      while (System.nanoTime() - start < 7_000_000) {
        step.run();
      }
      LockSupport.parkNanos(times * (System.nanoTime() - start));
    };
  }

  static Thread start(String name, Runnable body) {
    Thread thread = new Thread(body, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Starts threads that park under compiled frames, and go back to it when they are woken. */
  static List<Thread> parked(int count) {
    for (int i = 0; i < 2_000; i++) {
      descend(DEPTH, () -> sink = 1);
    }
    List<Thread> threads =
        IntStream.range(0, count)
            .mapToObj(
                i ->
                    start(
                        "parked-" + i,
                        () ->
                            descend(
                                DEPTH,
                                () -> {
                                  while (true) {
                                    LockSupport.park();
                                  }
                                })))
            .toList();
    while (threads.stream().anyMatch(thread -> thread.getState() != Thread.State.WAITING)) {
      LockSupport.parkNanos(1_000_000);
    }
    return threads;
  }

  /** The benchmark's JVM is told not to inline it. */
  static void descend(int depth, Runnable leaf) {
    if (depth > 1) {
      descend(depth - 1, leaf);
    } else {
      leaf.run();
    }
  }

  private static void spin() {
    long value = sink;
    for (int i = 0; i < 100_000; i++) {
      value = value * 31 + i;
    }
    sink = value;
  }

  private static Step javac() throws IOException {
    Path classes = Files.createDirectories(Path.of("benchmarks/target/javac-output"));
    try (Stream<Path> files = Files.walk(Path.of("observability-core/src/main/java"))) {
      String[] command =
          Stream.concat(
                  Stream.of("-proc:none", "-d", classes.toString()),
                  files
                      .map(Path::toString)
                      .filter(name -> name.endsWith(".java") && !name.endsWith("module-info.java")))
              .toArray(String[]::new);
      return () -> {
        if (ToolProvider.getSystemJavaCompiler()
                .run(null, null, OutputStream.nullOutputStream(), command)
            != 0) {
          throw new IllegalStateException("javac failed");
        }
      };
    }
  }

  /** A query that calls back into Java for each row. */
  private static void sqlite() throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite::memory:");
        Statement statement = connection.createStatement()) {
      org.sqlite.Function.create(
          connection,
          "scramble",
          new org.sqlite.Function() {
            @Override
            protected void xFunc() throws SQLException {
              result(Long.toHexString(value_long(0) * 0x9E3779B97F4A7C15L));
            }
          });
      statement.execute(
          "create table t as with recursive n(i) as (select 1 union all select i + 1 from n where i"
              + " < 30000) select scramble(i) s from n order by s");
    }
  }

  private static void zstd() {
    byte[] text =
        new SplittableRandom(sink)
            .ints(100_000, 0, 5_000)
            .mapToObj(Integer::toString)
            .collect(Collectors.joining(" "))
            .getBytes(StandardCharsets.UTF_8);
    sink = Zstd.decompress(Zstd.compress(text, 7), text.length).length;
  }
}
