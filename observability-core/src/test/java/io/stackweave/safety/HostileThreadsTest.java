package io.stackweave.safety;

import static io.stackweave.safety.Scenes.await;
import static io.stackweave.safety.Scenes.daemon;
import static io.stackweave.safety.Scenes.options;
import static io.stackweave.safety.Scenes.profile;
import static io.stackweave.safety.Scenes.spin;
import static io.stackweave.safety.Scenes.stacks;
import static io.stackweave.safety.Scenes.weight;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Diagnosis;
import io.stackweave.Event;
import io.stackweave.Stackweave;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Threads whose stacks and locks would crash or hang a careless profiler. */
class HostileThreadsTest {
  @TestFactory
  Stream<DynamicTest> hostileThreads() {
    return Checks.in(Jdk.JDK25, HostileThreadsTest.class, "-Xss256k");
  }

  @TestFactory
  Stream<DynamicTest> stuckLoaderOn17() {
    return Checks.in(Jdk.JDK17, StuckLoader.class);
  }

  @TestFactory
  Stream<DynamicTest> stuckLoaderOn25() {
    return Checks.in(Jdk.JDK25, StuckLoader.class);
  }

  @Check
  static void overflowingTinyAndForeignStacks(Stackweave stackweave) {
    spin(
        "overflow",
        () -> assertThatThrownBy(() -> descend(0)).isInstanceOf(StackOverflowError.class));
    Natives.startOddStacks();
    try {
      Capture cpu = underDenseSampling(stackweave, "overflow,small-stack,coroutine");
      assertThat(stacks(cpu, "small-stack")).contains("spin_until_stopped < on_small_stack");
      assertThat(stacks(cpu, "coroutine")).contains("spin_until_stopped");
      assertThat(weight(cpu, "overflow", "descend")).isPositive();
    } finally {
      Natives.stopThreads();
    }
  }

  private static long descend(long depth) {
    return depth < 0 ? 0 : descend(depth + 1) + depth;
  }

  @Check
  static void mallocDlopenAndBriefThreads(Stackweave stackweave) {
    Natives.startLockers(Natives.path("small"));
    try {
      Capture cpu = underDenseSampling(stackweave, "malloc-loop,dlopen-loop,brief-threads");
      assertThat(stacks(cpu, "malloc-loop")).contains("in_malloc");
      assertThat(stacks(cpu, "dlopen-loop")).contains("in_dlopen");
    } finally {
      Natives.stopThreads();
    }
  }

  private static Capture underDenseSampling(Stackweave stackweave, String threads) {
    long cpu = stackweave.start(options("duration=10m interval=1ms threads=" + threads));
    long wall =
        stackweave.start(options("event=wall duration=10m interval=1ms threads=" + threads));
    await(
        "CPU samples",
        () -> {
          assertThat(stackweave.snapshot("").count()).isPositive();
          return stackweave.captures().stream().anyMatch(it -> it.id() == cpu && it.count() > 2000);
        });
    assertThat(stackweave.stop(wall).count()).isPositive();
    return stackweave.stop(cpu);
  }

  /** The JVM needs the loader's lock whenever it first calls a native method. */
  static final class StuckLoader {
    @Check
    static void theFirstCapturesShowAThreadStuckInAConstructor(Stackweave stackweave) {
      // Any application that logs has done this, and Stackweave must not settle the time zone for
      // it.
      assertThat(String.format("%tc %,d", ZonedDateTime.now(ZoneId.systemDefault()), 1000))
          .isNotEmpty();
      assertThat(Scenes.kernelThreads()).isNotEmpty();
      assertThat(Natives.open(Natives.path("small"))).isTrue();
      LockSupport.parkNanos(1);
      daemon("stuck", () -> assertThat(Natives.open(Natives.path("stuck"))).isFalse());
      await(
          "the constructor",
          () ->
              Scenes.kernelThreads().stream().anyMatch(it -> it.contains("(stuck) S")) && loaded());
      Capture snapshot = stackweave.snapshot("");
      assertThat(stacks(snapshot, "stuck")).contains("stuck_constructor", "dlopen", "Natives.open");
      for (String format : List.of("text", "json", "html", "pprof")) {
        assertThat(snapshot.toBytes(format)).isNotEmpty();
      }
      assertThat(stacks(profile(stackweave, "event=wall threads=stuck", 1), "stuck"))
          .contains("stuck_constructor");
      spin("busy");
      assertThat(weight(profile(stackweave, "interval=1ms threads=busy", 5), "busy")).isPositive();
      assertThatThrownBy(() -> stackweave.start(CaptureOptions.of(Event.RETAINED)))
          .hasMessageContaining("stuck loading a native library");
      assertThat(Diagnosis.of(stackweave, Duration.ofSeconds(2)).render("html"))
          .contains("code cache (");
    }

    private static boolean loaded() {
      try {
        return Files.readString(Path.of("/proc/self/maps")).contains("libsafety-stuck");
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private StuckLoader() {}
  }
}
