package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.session.DrivenClock;
import java.lang.management.ManagementFactory;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;

/** Checks that a CPU profile adds up, and that stubs have their names and their callers. */
public final class CpuShares {
  private static final long SECOND = 1_000_000_000;
  private static final byte[] FROM = new byte[16 * 1024];
  private static final byte[] TO = new byte[FROM.length];
  private static volatile long sink;

  private CpuShares() {}

  public static void main(String[] arguments) throws Exception {
    hotLoop(SECOND / 4);
    // The clock stands still, so each capture lasts until its work has had its CPU time.
    try (Stackweave stackweave = new DrivenClock(Settings.fromEnvironment()).stackweave()) {
      checkTotals(stackweave);
      checkStubs(stackweave);
    }
  }

  private static long cpuTime() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }

  private static void hotLoop(long cpuNanos) {
    for (long end = cpuTime() + cpuNanos; cpuTime() < end; ) {
      sink = mix(sink);
    }
  }

  private static long mix(long seed) {
    long value = seed;
    for (int i = 0; i < 20_000; i++) {
      value = value * 31 + i;
    }
    return value;
  }

  private static void checkTotals(Stackweave stackweave) throws InterruptedException {
    Map<String, Long> used = new ConcurrentHashMap<>();
    long id = stackweave.start(CaptureOptions.parse("duration=5m"));
    List<Thread> threads =
        IntStream.of(1, 2)
            .mapToObj(
                share ->
                    Stacks.start(
                        "late-" + share,
                        () -> {
                          hotLoop(SECOND * (1 + share) / 2);
                          used.put(Thread.currentThread().getName(), cpuTime());
                        }))
            .toList();
    for (Thread thread : threads) {
      thread.join();
    }
    Capture capture = stackweave.stop(id);
    Recording recording = RecordedCapture.recordingOf(capture);
    Map<String, Long> counts =
        recording.samples().stream()
            .collect(
                Collectors.groupingBy(
                    sample -> recording.definitions().locations().get(sample.location()).name(),
                    Collectors.summingLong(Sample::weight)));
    assertThat(used)
        .hasSize(2)
        .allSatisfy(
            (name, nanos) ->
                assertThat(counts.get(name) * capture.interval().toNanos())
                    .isBetween(nanos * 95 / 100, nanos * 105 / 100));
    assertThat(recording.uncoveredCpuNanos())
        .isBetween(0L, recording.header().processCpuNanos() / 5);
    // The loop was compiled before Stackweave was opened.
    assertThat(capture.notes()).anyMatch(note -> note.contains("inlined frames may be imprecise"));
  }

  private interface Work {
    void run() throws Exception;
  }

  private static void checkStubs(Stackweave stackweave) throws Exception {
    Cipher cipher = Cipher.getInstance("AES/ECB/NoPadding");
    cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[16], "AES"));
    MessageDigest digest = MessageDigest.getInstance("SHA-256");
    CRC32 crc = new CRC32();
    IllegalStateException thrown = new IllegalStateException();
    // The processor decides which routines have stubs; all have these two, and the clock.
    check(
        stackweave,
        "j(byte|long)_disjoint_arraycopy(_avx3)?",
        () -> System.arraycopy(FROM, 0, TO, 0, (int) (FROM.length - (sink & 1))));
    check(stackweave, "updateBytesCRC32", () -> crc.update(FROM));
    check(stackweave, ".*clock_gettime", () -> sink = System.nanoTime());
    check(
        stackweave,
        "aescrypt_.*|electronicCodeBook_.*|.*implEncryptBlock",
        () -> cipher.update(FROM, 0, 256, TO));
    check(stackweave, "sha256_implCompress.*|.*implCompress0", () -> digest.update(FROM, 0, 256));
    check(stackweave, ".*[eE]xception.*|.*[tT]hrow.*", () -> catchOne(thrown));
  }

  private static void throwFrom(int depth, IllegalStateException thrown) {
    if (depth == 0) {
      throw thrown;
    } else if (depth > 0) {
      throwFrom(depth - 1, thrown);
    }
  }

  private static void catchOne(IllegalStateException thrown) {
    try {
      throwFrom(6, thrown);
    } catch (IllegalStateException expected) {
      sink = 1;
    }
  }

  private static void check(Stackweave stackweave, String routine, Work work) throws Exception {
    List<List<Frame>> stacks = new ArrayList<>();
    Predicate<List<Frame>> inRoutine =
        stack -> stack.stream().limit(4).anyMatch(frame -> frame.name().matches(routine));
    for (int round = 0; round < 40 && stacks.stream().filter(inRoutine).count() < 20; round++) {
      long id = stackweave.start(CaptureOptions.parse("interval=1ms duration=5m threads=main"));
      repeat(work);
      stacks.addAll(Stacks.all(stackweave.stop(id)));
    }
    List<List<Frame>> inside = stacks.stream().filter(inRoutine).toList();
    assertThat(inside.size()).as(routine).isGreaterThanOrEqualTo(20);
    assertThat(inside.stream().filter(Stacks::isWhole).map(Stacks::names).toList())
        .as(routine)
        .hasSizeGreaterThanOrEqualTo(inside.size() * 99 / 100)
        .allSatisfy(
            names -> assertThat(names).containsSubsequence("CpuShares.check", "CpuShares.main"));
  }

  private static void repeat(Work work) throws Exception {
    for (long end = cpuTime() + SECOND / 4; cpuTime() < end; ) {
      for (int i = 0; i < 500; i++) {
        work.run();
      }
    }
  }
}
