package io.stackweave.safety;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.probe.ProbeCalls;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Threads to look at, and ways to read what a capture saw of them. For child JVMs. */
final class Scenes {
  private static final long DEADLINE = TimeUnit.SECONDS.toNanos(60);
  private static final List<Thread> LOOPS = new CopyOnWriteArrayList<>();
  private static volatile boolean ending;
  private static volatile long sink;

  interface Body {
    void run() throws Exception;
  }

  private Scenes() {}

  static Thread daemon(String name, Body body) {
    Thread thread =
        new Thread(
            () -> {
              try {
                body.run();
              } catch (Exception e) {
                throw new IllegalStateException(e);
              }
            },
            name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Repeats something until the check ends. */
  static Thread spin(String name, Body body) {
    Thread thread =
        daemon(
            name,
            () -> {
              while (!ending) {
                body.run();
              }
            });
    LOOPS.add(thread);
    return thread;
  }

  static Thread spin(String name) {
    return spin(name, Scenes::burn);
  }

  static void burn() {
    for (int i = 0; i < 10_000; i++) {
      sink = sink * 31 + i;
    }
  }

  /** Returns once the thread has stopped using the processor. */
  static Thread asleep(Thread thread) {
    await(
        thread.getName() + " to sleep",
        () -> {
          long before = cpuNanos(thread);
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
          return cpuNanos(thread) == before && !runnable(thread.getName());
        });
    return thread;
  }

  private static boolean runnable(String name) {
    return kernelThreads().stream().anyMatch(stat -> stat.contains("(" + name + ") R"));
  }

  /** The stat line of each thread. */
  static List<String> kernelThreads() {
    List<String> lines = new ArrayList<>();
    for (File task : Objects.requireNonNull(new File("/proc/self/task").listFiles())) {
      try {
        lines.add(Files.readString(task.toPath().resolve("stat")));
      } catch (IOException ended) {
        lines.add("");
      }
    }
    return lines;
  }

  static long cpuNanos(Thread thread) {
    return ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId());
  }

  static void endThreads() {
    ending = true;
    LOOPS.forEach(LockSupport::unpark);
    await("the threads to end", () -> LOOPS.stream().noneMatch(Thread::isAlive));
    LOOPS.clear();
    ending = false;
  }

  static void await(String what, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      assertThat(System.nanoTime() - start).as("waiting for " + what).isLessThan(DEADLINE);
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
    }
  }

  /** For a least length of time. No check may count on it being short. */
  static void letPass(long millis) {
    long start = System.nanoTime();
    await("time", () -> System.nanoTime() - start >= TimeUnit.MILLISECONDS.toNanos(millis));
  }

  static Settings settings(String... namesAndValues) {
    Settings settings = Settings.empty();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      settings = settings.with(namesAndValues[i], namesAndValues[i + 1]);
    }
    return settings;
  }

  static CaptureOptions options(String text) {
    return CaptureOptions.parse(text);
  }

  static Capture profile(Stackweave stackweave, String options) {
    return stackweave.await(stackweave.start(options(options)));
  }

  /** Profiles until so many stacks have been walked, however busy the machine is. */
  static Capture profile(Stackweave stackweave, String options, int stacks) {
    long id = stackweave.start(options("duration=10m " + options));
    long before = taken(stackweave);
    await(stacks + " stacks", () -> taken(stackweave) - before >= stacks);
    return stackweave.stop(id);
  }

  static long taken(Stackweave stackweave) {
    return Diagnostics.of(stackweave).statistics().samplesTaken();
  }

  static Recording recording(Capture capture) {
    return RecordedCapture.recordingOf(capture);
  }

  static Location location(Capture capture, String thread) {
    return recording(capture).definitions().locations().stream()
        .filter(location -> location.name().equals(thread))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No thread " + thread + " in " + capture));
  }

  static List<String> threadNames(Capture capture) {
    return recording(capture).definitions().locations().stream().map(Location::name).toList();
  }

  static long weight(Capture capture, String thread) {
    return weight(capture, thread, "");
  }

  /** Of a thread's stacks that hold a text. */
  static long weight(Capture capture, String thread, String text) {
    return samples(capture, thread)
        .filter(sample -> text.isEmpty() || stack(capture, sample).contains(text))
        .mapToLong(Sample::weight)
        .sum();
  }

  /** A thread's distinct stacks, leaf first, one a line. */
  static String stacks(Capture capture, String thread) {
    return samples(capture, thread)
        .map(sample -> stack(capture, sample))
        .distinct()
        .collect(Collectors.joining("\n"));
  }

  /** How many intervals a wall profile lasted. */
  static long ticks(Capture capture) {
    return capture.duration().dividedBy(capture.interval());
  }

  static Stream<Sample> samples(Capture capture, String thread) {
    Recording recording = recording(capture);
    return recording.samples().stream()
        .filter(
            sample ->
                recording.definitions().locations().get(sample.location()).name().equals(thread));
  }

  private static String stack(Capture capture, Sample sample) {
    return recording(capture).definitions().stack(sample.context()).stream()
        .map(Frame::name)
        .collect(Collectors.joining(" < "));
  }

  static ProbeCalls probe() {
    return Probe.load(Settings.empty()).calls();
  }
}
