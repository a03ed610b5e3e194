package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Stackweave;
import io.stackweave.Ways;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.RecordedCapture;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Checks the stack of a virtual thread that has slept, and so has frames in the heap. */
public final class VirtualThreads {
  private static volatile boolean sleeps;
  private static volatile long sink;

  private VirtualThreads() {}

  public static void main(String[] arguments) throws Exception {
    try (Stackweave stackweave = Ways.open()) {
      check(stackweave, "interpreted");
      for (int i = 0; i < 6_000; i++) {
        recurse(10, () -> sink = 1);
        start(() -> recurse(3, Thread::yield)).join();
      }
      check(stackweave, "compiled");
    }
  }

  private static Thread start(Runnable body) throws ReflectiveOperationException {
    return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, body);
  }

  private static void recurse(int depth, Runnable leaf) {
    if (depth > 1) {
      recurse(depth - 1, leaf);
    } else {
      leaf.run();
    }
  }

  private static void spin(AtomicBoolean done) {
    while (!done.get()) {
      sink = 2;
    }
  }

  private static void check(Stackweave stackweave, String warmth) throws Exception {
    for (boolean slept : new boolean[] {false, true}) {
      sleeps = slept;
      AtomicBoolean done = new AtomicBoolean();
      Thread thread =
          start(
              () ->
                  recurse(
                      100,
                      () -> {
                        if (sleeps) {
                          LockSupport.parkNanos(20_000_000);
                        }
                        spin(done);
                      }));
      List<String> names =
          Stacks.names(Stacks.once(stackweave, "ForkJoinPool-*", "VirtualThreads.spin"));
      Recording snapshot = RecordedCapture.recordingOf(stackweave.capture(0));
      done.set(true);
      thread.join();
      assertThat(names)
          .as(warmth)
          .containsSubsequence(
              "VirtualThreads.spin",
              "jdk.internal.vm.Continuation.run",
              "java.lang.VirtualThread.runContinuation",
              "java.util.concurrent.ForkJoinWorkerThread.run",
              "thread_native_entry");
      // A collection at that very moment hides the frames in the heap.
      if (Collections.frequency(names, "VirtualThreads.recurse") != 100) {
        assertThat(slept).as("%s", names).isTrue();
        assertThat(names)
            .containsSequence("[gap: frozen frames]", "jdk.internal.vm.Continuation.run");
      }
      assertThat(snapshot.samples()).anyMatch(sample -> sample.virtualThreadId() == thread.getId());
    }
  }
}
