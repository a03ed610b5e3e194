package io.stackweave.virtual;

import io.stackweave.Capture;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.RecordedCapture;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** What the child programs share. Their assertions run in the child. */
final class Scenes {
  private static final long DEADLINE = 120_000_000_000L;

  /** A sample with its thread and its frames, leaf first. */
  record Seen(Location thread, Sample sample, List<Frame> stack) {
    boolean has(String method) {
      return stack.stream().anyMatch(frame -> frame.name().endsWith(method));
    }
  }

  private Scenes() {}

  static Stream<Seen> samples(Capture capture) {
    Recording recording = RecordedCapture.recordingOf(capture);
    return recording.samples().stream()
        .map(
            sample ->
                new Seen(
                    recording.definitions().locations().get(sample.location()),
                    sample,
                    recording.definitions().stack(sample.context())));
  }

  static long weightUnder(Capture capture, String method) {
    return samples(capture)
        .filter(seen -> seen.has(method))
        .mapToLong(seen -> seen.sample().weight())
        .sum();
  }

  static List<String> notes(Capture capture) {
    return RecordedCapture.recordingOf(capture).header().notes();
  }

  /** The entry of a text dump that starts so. */
  static String entry(String dump, String start) {
    return Stream.of(dump.split("\n\n"))
        .filter(entry -> entry.startsWith(start))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No entry starts with " + start + " in\n" + dump));
  }

  static Thread await(Thread thread, Thread.State state) {
    for (long end = System.nanoTime() + DEADLINE; thread.getState() != state; ) {
      if (System.nanoTime() > end) {
        throw new AssertionError(thread + " is " + thread.getState() + ", and never " + state);
      }
      LockSupport.parkNanos(1_000_000);
    }
    return thread;
  }

  static Thread platform(String name, Runnable body) {
    Thread thread = new Thread(body, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  static void parkForever() {
    while (true) {
      LockSupport.park();
    }
  }
}
