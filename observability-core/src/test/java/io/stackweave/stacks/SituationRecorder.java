package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Settings;
import io.stackweave.internal.hotspot.tables.Blob;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Target;
import io.stackweave.internal.target.recorded.RecordedTarget;
import io.stackweave.internal.tooling.ThisProcess;
import io.stackweave.internal.walker.stack.Walk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Makes the recordings that {@link ReplayTest} walks; {@code scripts/record-stacks} runs it. It
 * samples each program until the leaf is where the situation wants it. The choice looks at no
 * caller, so a walk that goes wrong there is reported, and not passed over.
 */
public final class SituationRecorder {
  private static final int RELEASE = Runtime.version().feature();
  private static final String PROCESSOR = System.getProperty("os.arch");
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final Target process;
  private final Replay live;

  private SituationRecorder(Target process) {
    this.process = process;
    live = new Replay(process);
  }

  /** The arguments are chain.c's library and the folder to write to. */
  public static void main(String[] arguments) throws Exception {
    System.load(arguments[0]);
    Path folder = Files.createDirectories(Path.of(arguments[1], PROCESSOR));
    try (Target process = new ThisProcess(Settings.empty())) {
      SituationRecorder recorder = new SituationRecorder(process);
      Map<Situation, SampleRecord> samples = new EnumMap<>(Situation.class);
      for (Situation situation : Situation.values()) {
        if (situation.isRecordedOn(PROCESSOR, RELEASE) && situation != Situation.FREED_CODE) {
          samples.put(situation, recorder.catchIn(situation));
        }
      }
      recorder.save(samples, folder);
      if (Situation.FREED_CODE.isRecordedOn(PROCESSOR, RELEASE)) {
        SampleRecord doomed = recorder.catchIn(Situation.FREED_CODE);
        recorder.unloadClassesOf(doomed);
        recorder.save(Map.of(Situation.FREED_CODE, doomed), folder);
      }
    }
  }

  private SampleRecord catchIn(Situation situation) throws InterruptedException {
    SituationPrograms.wanted = situation;
    CompletableFuture<Integer> tid = new CompletableFuture<>();
    Stacks.start(situation.toString(), new Worker(situation, tid));
    String last = "";
    for (long end = System.nanoTime() + PATIENCE.toNanos(); System.nanoTime() < end; ) {
      Thread.sleep(1);
      SampleRecord sample = process.copy(tid.join());
      if (sample != null) {
        Walk walk = live.walker.walk(sample);
        last = Replay.describe(walk);
        if (isIn(situation, sample, walk, last)) {
          SituationPrograms.wanted = null;
          return sample;
        }
      }
    }
    throw new AssertionError("Never caught in " + situation + "; the last stack was " + last);
  }

  private boolean isIn(Situation situation, SampleRecord sample, Walk walk, String stack) {
    long pc = walk.pc(0);
    return switch (situation) {
      case INTERPRETED -> stack.startsWith("i:interpretedLeaf") && !isEntering(pc);
      case INTERPRETER_ENTRY -> stack.contains("i:interpretedLoop") && isEntering(pc);
      case PROLOGUE -> stack.startsWith("c:apartMiddle") && pc < blob(pc).frameComplete();
      case EPILOGUE ->
          stack.startsWith("c:apartMiddle")
              && pc > blob(pc).frameComplete()
              && walk.sp(1) - walk.sp(0) < blob(pc).frameBytes();
      case INLINED -> stack.startsWith("c:inner c:outer");
      case ADAPTER -> stack.matches("s:\\S*adapters .*") && isCompiled(sample, "apartCrossing");
      case ITABLE_STUB -> stack.startsWith("s:vtable");
      case ARRAYCOPY_STUB -> stack.matches("s:\\S*arraycopy.*") && isCompiled(sample, "apartCopy");
      case VDSO -> stack.startsWith("n:[vdso]") && isCompiled(sample, "apartClock");
      case ASLEEP, DEOPTIMIZED, UPCALL, FOREIGN_UPCALL ->
          sample.blocked() && stack.contains("i:park i:park i:parkForever");
      case SIGNAL_FRAME, NO_TABLES, NO_WAY_OUT -> sample.blocked() && stack.contains("libchain");
      case FREED_CODE -> stack.matches("c:m\\d+ .*");
    };
  }

  private boolean isEntering(long pc) {
    return live.vm.interpreter().contains(pc)
        && live.vm.interpreter().codelet(pc).name().contains("method entry point");
  }

  /** Whether any word of the stack returns into the method's compiled code. */
  private boolean isCompiled(SampleRecord sample, String method) {
    for (long at = sample.stackEnd() - Long.BYTES; sample.holds(at); at -= Long.BYTES) {
      if (returnsInto(
          process.facts().architecture().registers().codeAddress(sample.word(at)),
          sample,
          method)) {
        return true;
      }
    }
    return false;
  }

  private boolean returnsInto(long word, SampleRecord sample, String method) {
    Blob blob = live.vm.codeCache().contains(word) ? live.vm.codeCache().find(word) : null;
    return blob != null
        && blob.isNmethod()
        && live.vm
            .nmethods()
            .outermost(live.vm.nmethods().open(blob), sample)
            .get(0)
            .name()
            .endsWith(method);
  }

  private Blob blob(long pc) {
    return live.vm.codeCache().find(pc);
  }

  private void unloadClassesOf(SampleRecord sample) throws InterruptedException {
    while (live.vm.stamps().noClassFreedSince(sample)) {
      Thread.sleep(50);
      System.gc();
    }
  }

  private void save(Map<Situation, SampleRecord> samples, Path folder) throws IOException {
    RecordedTarget recording = RecordedTarget.over(process);
    samples.forEach((situation, sample) -> recording.add(situation.toString(), sample));
    for (Situation situation : samples.keySet()) {
      String stack = Replay.describe(new Replay(recording).walk(situation));
      assertThat(stack).as("%s", situation).matches(situation.stack);
    }
    Path file = folder.resolve(samples.keySet().iterator().next().fileName(RELEASE));
    recording.save(Files.newOutputStream(file));
    System.out.printf("%s: %d stacks in %d KB%n", file, samples.size(), Files.size(file) / 1024);
  }

  private record Worker(Situation situation, CompletableFuture<Integer> tid) implements Runnable {
    @Override
    public void run() {
      try {
        Path task = Path.of("/proc/thread-self").toRealPath();
        tid.complete(Integer.valueOf(task.getFileName().toString()));
        SituationPrograms.run(situation);
      } catch (Throwable failure) {
        throw new AssertionError(situation.toString(), failure);
      }
    }
  }
}
