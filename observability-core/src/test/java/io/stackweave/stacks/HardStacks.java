package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.Stackweave;
import io.stackweave.Ways;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.walker.FrameWalker;
import io.stackweave.walker.PhysicalFrame;
import io.stackweave.walker.ThreadContext;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** Records the hard stacks of a live JVM into a folder, and checks the walker's API there. */
public final class HardStacks {
  private HardStacks() {}

  public static void main(String[] arguments) throws Exception {
    System.load(arguments[0]);
    Path folder = Path.of(arguments[1]);
    Map<String, Runnable> bodies =
        Map.of(
            "callback", () -> Natives.callBack(() -> Natives.stay(true)),
            "signal-handler", () -> Natives.stayOddly(Natives.SIGNAL_HANDLER),
            "untabled", () -> Natives.stayOddly(Natives.UNTABLED),
            "hopeless", () -> Natives.stayOddly(Natives.HOPELESS));
    try (Stackweave stackweave = Ways.open()) {
      Map<String, ThreadContext> contexts = new TreeMap<>();
      bodies.forEach(
          (name, body) -> {
            Thread thread = Stacks.start(name, body);
            Stacks.once(
                stackweave, name, name.equals("callback") ? "chain_spin" : "clock_nanosleep");
            contexts.put(name, stackweave.threadContext(thread));
          });
      Natives.release(true);
      checkApi(stackweave, contexts.get("callback"));

      RecordedMemory memory = new RecordedMemory();
      try (FrameWalker walker = FrameWalker.open(memory::recording)) {
        for (Map.Entry<String, ThreadContext> context : contexts.entrySet()) {
          Files.write(folder.resolve(context.getKey()), context.getValue().toBytes());
          Files.write(
              folder.resolve(context.getKey() + ".frames"), frames(walker, context.getValue()));
        }
        Files.writeString(folder.resolve("process"), walker.describeProcess());
      }
      memory.save(folder.resolve("memory"));
      contexts.put("self", stackweave.threadContext(Thread.currentThread()));
      try (FrameWalker walker = FrameWalker.open()) {
        contexts.values().forEach(context -> damage(walker, context, 1_500));
      }
    }
  }

  static List<String> frames(FrameWalker walker, ThreadContext context) {
    List<String> frames = new ArrayList<>();
    walker.iteratePhysicalFrames(
        context,
        frame -> {
          frame
              .sourceFrames()
              .forEach(
                  source ->
                      frames.add(
                          frame.kind()
                              + " "
                              + source.name()
                              + ":"
                              + source.line()
                              + " "
                              + frame.sp()));
          return 0;
        });
    return frames;
  }

  private static void checkApi(Stackweave stackweave, ThreadContext context) {
    FrameWalker walker = FrameWalker.open();
    List<PhysicalFrame> physical = new ArrayList<>();
    assertThat(walker.iteratePhysicalFrames(context, frame -> physical.add(frame) ? 0 : 1))
        .isZero();
    assertThat(ThreadContext.pc(context)).isPositive().isEqualTo(physical.get(0).pc());
    assertThat(physical).isSortedAccordingTo(Comparator.comparingLong(PhysicalFrame::sp));
    assertThat(physical.stream().map(PhysicalFrame::kind))
        .containsSubsequence(
            PhysicalFrame.Kind.NATIVE,
            PhysicalFrame.Kind.INTERPRETED,
            PhysicalFrame.Kind.ENTRY,
            PhysicalFrame.Kind.NATIVE);

    List<String> methods = new ArrayList<>();
    assertThat(
            walker.iterateJavaFrames(
                context,
                (frame, method, bci, line) -> {
                  methods.add(method);
                  assertThat(
                          method.endsWith("Natives.stay")
                              ? bci == -1 && line == 0
                              : bci >= 0 && line > 0)
                      .as(method)
                      .isTrue();
                  return methods.size() == 2 ? 42 : 0;
                }))
        .isEqualTo(42);
    assertThat(methods).hasSize(2).startsWith("io.stackweave.stacks.Natives.stay");

    Recording all = RecordedCapture.recordingOf(stackweave.snapshot("VM Thread"));
    ThreadContext vmThread = stackweave.threadContext(all.definitions().locations().get(0).tid());
    assertThat(walker.iterateJavaFrames(vmThread, (frame, method, bci, line) -> 1)).isEqualTo(-1);
    assertThat(frames(walker, vmThread)).anyMatch(frame -> frame.contains("VMThread::run"));

    byte[] newer = context.toBytes();
    newer[7]++;
    assertThat(ThreadContext.pc(ThreadContext.fromBytes(newer))).isZero();
    assertThat(
            walker.iterateJavaFrames(
                ThreadContext.fromBytes(newer), (frame, method, bci, line) -> 1))
        .isEqualTo(-1);
    assertThat(ThreadContext.pc(null)).isZero();
    assertThat(walker.iteratePhysicalFrames(null, frame -> 1)).isEqualTo(-1);
    assertThat(stackweave.threadContext(new Thread(() -> {}))).isNull();
    walker.close();
    assertThatThrownBy(() -> walker.iteratePhysicalFrames(context, frame -> 0))
        .hasMessageContaining("closed");
  }

  /**
   * Overwrites words of the record with noise, near misses, and other words of the same record,
   * which look right.
   */
  static void damage(FrameWalker walker, ThreadContext context, int rounds) {
    SplittableRandom random = new SplittableRandom(20261225);
    byte[] sound = context.toBytes();
    int changed = 0;
    List<Long> soundPcs = pcs(walker, context);
    for (int round = 0; round < rounds; round++) {
      ByteBuffer bytes =
          ByteBuffer.wrap(
                  Arrays.copyOf(
                      sound,
                      round % 16 == 0
                          ? random.nextInt(8 + SampleRecord.STACK_AT, sound.length)
                          : sound.length))
              .order(ByteOrder.LITTLE_ENDIAN);
      int words = bytes.capacity() / 8;
      for (int count = 1 << random.nextInt(9); count > 0; count--) {
        int at = 8 * random.nextInt(1, random.nextInt(4) == 0 ? SampleRecord.STACK_AT / 8 : words);
        bytes.putLong(
            at,
            switch (random.nextInt(4)) {
              case 0 -> random.nextLong() >> random.nextInt(64);
              case 1 -> bytes.getLong(at) + random.nextInt(-64, 64);
              case 2 ->
                  soundPcs.get(random.nextInt(soundPcs.size()))
                      + random.nextInt(-2, 2) * random.nextLong(4096);
              default -> bytes.getLong(8 * random.nextInt(1, words));
            });
      }
      changed += pcs(walker, ThreadContext.fromBytes(bytes.array())).equals(soundPcs) ? 0 : 1;
    }
    assertThat(changed).as("walks that the damage reached").isGreaterThan(rounds / 10);
    assertThat(pcs(walker, context)).as("the sound context, afterwards").isEqualTo(soundPcs);
  }

  private static List<Long> pcs(FrameWalker walker, ThreadContext context) {
    List<Long> pcs = new ArrayList<>();
    walker.iteratePhysicalFrames(context, frame -> pcs.add(frame.pc()) ? 0 : 1);
    return pcs;
  }
}
