package io.stackweave.internal.sampling.kernel;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.Counters;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.arch.RegisterLayout;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.probe.PerfRing.Sample;
import io.stackweave.internal.sampling.Unwinder;
import io.stackweave.internal.sampling.kernel.ThreadCounters.Counter;
import io.stackweave.internal.symbols.kernel.KernelSymbols;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.threads.KernelStacks;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Joins a counter's samples with the stack that their thread copied next. A sample tells where its
 * thread stood outside the kernel, which proves whether that stack is the right one.
 */
public final class CountedStacks {
  /** The weights of the probe's records: see counters.c. */
  private static final long UNWEIGHED = 0, UNWEIGHED_AFTER_A_SKIP = -1;

  /** A signal sets the pc back by one instruction, if a system call is to be made again. */
  private static final int CALL_BYTES = 4;

  private static final int MOST_KNOWN_ADDRESSES = 1 << 15;

  private final Unwinder unwinder;
  private final RegisterLayout registers;
  private final @Nullable KernelSymbols symbols;
  private final long weight;
  private final boolean skids;
  private final Map<Long, Place> byAddress = new HashMap<>();
  private final Map<Frame, Place> byFunction = new HashMap<>();
  private final Walk noAnswer = new Walk().only(Gap.NO_ANSWER);
  private final Walk joined = new Walk();

  /**
   * For samples that each have the given weight.
   *
   * @param skids whether samples come from an interrupt, after which the thread may run on a little
   */
  public CountedStacks(
      CounterPlan plan, Unwinder unwinder, RegisterLayout registers, long weight, boolean skids) {
    this.unwinder = unwinder;
    this.registers = registers;
    this.weight = weight;
    this.skids = skids;
    symbols = plan.symbols();
  }

  /** Whether a counter's signal caused it, and not a timer's. */
  public static boolean isCounted(SampleRecord record) {
    return record.type() == SampleRecord.STACK
        && (record.weight() == UNWEIGHED || record.weight() == UNWEIGHED_AFTER_A_SKIP);
  }

  /** Forgets the samples of a record that the capture does not want. */
  public static void drop(Counter counter, SampleRecord record) {
    counter.ring.takeUpTo(record.time());
  }

  public void collect(SampledThread thread, Counter counter, SampleRecord record, Collector into) {
    List<Sample> samples = counter.ring.takeUpTo(record.time());
    long lost = counter.ring.takeLost();
    long sp = record.register(registers.sp());
    long pc = record.register(registers.pc());
    boolean hasNotMoved = sp == counter.lastSp && pc == counter.lastPc;
    counter.lastSp = sp;
    counter.lastPc = pc;
    if (record.weight() == UNWEIGHED_AFTER_A_SKIP && samples.size() > 1) {
      // Their stacks were not copied, and may have been others of the same depth.
      lost += samples.size() - 1;
      samples = samples.subList(samples.size() - 1, samples.size());
    }
    if (!samples.isEmpty()) {
      Walk walk = unwinder.walk(record);
      SampleRecord each = record.withoutStack();
      for (int i = 0; i < samples.size(); i++) {
        Sample sample = samples.get(i);
        int from = isAt(sample, sp, pc) ? 0 : interruptedFrame(sample, walk);
        if (from < 0 && skids && i == samples.size() - 1 && sample.kernelFrames().length == 0) {
          from = 0;
        }
        if (from < 0 && hasNotMoved && sample.sp() < sp) {
          // It fell into our handler, as that made the last copy.
          lost++;
          continue;
        }
        KernelStacks.join(
            kernelFrames(sample), from < 0 ? noAnswer : walk, Math.max(0, from), joined);
        each.restate(sample.time(), weight);
        unwinder.collect(thread, joined, each, ThreadState.RUNNABLE, into);
      }
    }
    if (lost > 0) {
      into.lose(lost * weight, Counters.Loss.UNSAMPLED);
    }
  }

  private static boolean isAt(Sample sample, long sp, long pc) {
    return sample.sp() == sp && sample.pc() >= pc && sample.pc() - pc <= CALL_BYTES;
  }

  /** A fault may raise a signal of its own, whose handler ours then interrupts. Else -1. */
  private static int interruptedFrame(Sample sample, Walk walk) {
    for (int frame = 1; frame < walk.size() && sample.sp() != 0; frame++) {
      if (walk.sp(frame) == sample.sp() && walk.pc(frame) == sample.pc()) {
        return frame;
      }
    }
    return -1;
  }

  private List<Place> kernelFrames(Sample sample) {
    KernelSymbols names = symbols;
    if (names == null) {
      return List.of();
    }
    if (byAddress.size() > MOST_KNOWN_ADDRESSES) {
      byAddress.clear();
    }
    List<Place> places = new ArrayList<>();
    for (long address : sample.kernelFrames()) {
      // All but the first are return addresses, which may lie behind their function's end.
      places.add(
          byAddress.computeIfAbsent(
              places.isEmpty() ? address : address - 1,
              at -> byFunction.computeIfAbsent(names.at(at), KernelStacks::placeOf)));
    }
    return places;
  }
}
