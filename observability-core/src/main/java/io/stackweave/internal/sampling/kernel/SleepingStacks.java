package io.stackweave.internal.sampling.kernel;

import io.stackweave.internal.arch.RegisterLayout;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.process.LiveProcess;
import io.stackweave.internal.sampling.Channel;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.threads.KernelStacks;
import io.stackweave.internal.threads.SystemCall;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Adds the kernel's frames to the stacks of sleeping threads. They are read a moment after the
 * rest, and count only if the thread has not run in between.
 */
public final class SleepingStacks {
  /** Stands for the frames of a sleep that was over before they could be read. */
  public static final List<Place> WOKE =
      List.of(KernelStacks.placeOf(Frame.kernel("[woke before its kernel stack was read]", "")));

  public static final String NO_RIGHT =
      "The kernel shows where threads sleep only to a process with CAP_SYS_ADMIN. "
          + KernelRights.cure("SYS_ADMIN");

  private record Fault(SystemCall at, long seenAt, List<Place> frames) {}

  private final LiveProcess process;
  private final KernelStacks stacks;
  private final Walk joined = new Walk();

  /** By thread id, of those that were seen waiting for a page while a signal was on its way. */
  private final Map<Integer, Fault> faults = new HashMap<>();

  public SleepingStacks(LiveProcess process) {
    this.process = process;
    stacks = new KernelStacks(tid -> process.visibleThreads().read(tid, "stack"));
  }

  /** The kernel's frames of a thread that has slept since it had this CPU time; else none. */
  public List<Place> ofSleeper(int tid, long cpuTime) {
    List<Place> frames = stacks.of(tid);
    return process.probe().threadCpuTime(tid) == cpuTime ? frames : List.of();
  }

  /** Those of a thread that gave no answer. One that only waits for a core has none to tell. */
  public List<Place> ofSilent(int tid) {
    long cpuTime = process.probe().threadCpuTime(tid);
    return process.files().state(tid) == 'R' ? List.of() : ofSleeper(tid, cpuTime);
  }

  /** A thread that waits for a page is signalled, and may answer only when its wait is over. */
  public void lookForFaults(Channel channel) {
    ProbeCalls probe = process.probe();
    for (ProbeCalls.ChannelThread thread :
        probe.channelThreads(channel.number(), ProbeCalls.UNANSWERED_THREADS)) {
      Fault fault = faults.containsKey(thread.tid()) ? null : faultOf(thread.tid());
      if (fault != null && probe.answerIsComing(thread.slot(), thread.serial()) != 0) {
        faults.put(thread.tid(), fault);
      }
    }
  }

  /** The kernel's frames of the page fault that this answer to a signal came from, if it did. */
  public List<Place> ofFaultAt(SampleRecord record) {
    Fault fault = faults.get(record.tid());
    if (fault != null && record.time() - fault.seenAt() >= 0) {
      faults.remove(record.tid());
    } else if (fault == null && record.type() == SampleRecord.STACK) {
      // A wait that the signal could end goes on after the answer.
      fault = faultOf(record.tid());
    } else {
      return List.of();
    }
    RegisterLayout registers = process.facts().architecture().registers();
    return fault != null
            && record.type() == SampleRecord.STACK
            && record.register(registers.sp()) == fault.at().sp()
            && record.register(registers.pc()) == fault.at().pc()
        ? fault.frames()
        : List.of();
  }

  private @Nullable Fault faultOf(int tid) {
    long cpuTime = process.probe().threadCpuTime(tid);
    SystemCall at = process.files().blockedAt(tid).orElse(null);
    long now = System.nanoTime();
    List<Place> frames = at == null || at.number() >= 0 ? List.of() : ofSleeper(tid, cpuTime);
    return at == null || frames.isEmpty() ? null : new Fault(at, now, frames);
  }

  /** The result is valid until the next call. */
  public Walk join(List<Place> kernelFrames, Walk walk) {
    return kernelFrames.isEmpty() ? walk : KernelStacks.join(kernelFrames, walk, 0, joined);
  }
}
