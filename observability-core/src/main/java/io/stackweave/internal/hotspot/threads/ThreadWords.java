package io.stackweave.internal.hotspot.threads;

import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.Stamps;
import io.stackweave.internal.hotspot.tables.Statics;
import io.stackweave.internal.hotspot.tables.Varying;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.SampleBuilder;
import io.stackweave.internal.target.SampleRecord;
import org.jspecify.annotations.Nullable;

/**
 * The words of the VM that must be read at the same moment as a thread's stack, and their meaning.
 * In this process the probe's handler reads them itself.
 */
public final class ThreadWords {
  /** The words in order: the stamps, the safepoint's state, and then a Java thread's own. */
  private static final int SAFEPOINT = SampleRecord.STAMP_COUNT;

  private static final int STACK_TOP = SAFEPOINT + 1, ANCHOR = STACK_TOP + 1, STATE = ANCHOR + 3;
  private static final int ENTERING = STATE + 1, WAITING = ENTERING + 1, OS_STATE = WAITING + 1;
  private static final int SYNCHRONIZING = 1, SYNCHRONIZED = 2;

  private final Stamps stamps;
  private final long safepoint, stackTop, anchor, state, entering, waiting, osState;

  /** Where the VM stands with stopping all its Java threads. */
  public enum Safepoint {
    NONE,
    AWAITED,
    REACHED
  }

  ThreadWords(HotSpot vm, VmStructs structs, Ledger ledger) {
    stamps = vm.stamps();
    safepoint = vm.facts().symbol(Statics.SAFEPOINT_STATE);
    stackTop = structs.get("JavaThread::_stack_base");
    anchor = structs.get("JavaThread::_anchor");
    state = structs.get("JavaThread::_thread_state");
    entering = structs.get("JavaThread::_current_pending_monitor");
    waiting = structs.get("JavaThread::_current_waiting_monitor");
    osState = ledger.value(Varying.OS_STATE_AT);
  }

  /** Where the words are. For one that this VM lacks, another stands in, and is ignored. */
  public long[] addresses(ThreadTable.@Nullable Entry thread) {
    long[] addresses = new long[thread == null ? STACK_TOP : OS_STATE + 1];
    long standIn = stamps.address(SampleRecord.CODE);
    for (int counter = 0; counter < SampleRecord.STAMP_COUNT; counter++) {
      addresses[counter] = stamps.address(counter) == 0 ? standIn : stamps.address(counter);
    }
    addresses[SAFEPOINT] = safepoint == 0 ? standIn : safepoint;
    if (thread != null) {
      addresses[STACK_TOP] = thread.address() + stackTop;
      for (int word = 0; word < STATE - ANCHOR; word++) {
        addresses[ANCHOR + word] = thread.address() + anchor + (long) Long.BYTES * word;
      }
      addresses[STATE] = thread.address() + state;
      addresses[ENTERING] = thread.address() + entering;
      addresses[WAITING] = thread.address() + waiting;
      addresses[OS_STATE] = thread.osThread() + osState;
    }
    return addresses;
  }

  public void stamp(SampleBuilder sample, long[] words) {
    for (int counter = 0; counter < SampleRecord.STAMP_COUNT; counter++) {
      long mask = -1L >>> (Long.SIZE - Byte.SIZE * stamps.size(counter));
      sample.stamp(counter, stamps.address(counter) == 0 ? 0 : words[counter] & mask);
    }
  }

  /** Whether the JavaThread that the words were read from was still this thread's. */
  public boolean areOf(ThreadTable.Entry thread, long[] words) {
    return words[STACK_TOP] == thread.stackTop();
  }

  public void describeJavaThread(SampleBuilder sample, long[] words) {
    sample
        .anchor(words[ANCHOR], words[ANCHOR + 1], words[ANCHOR + 2])
        .states((int) words[STATE], (int) words[OS_STATE]);
  }

  /** The monitor that a Java thread waits to enter, or else waits on; 0 for none. */
  public long monitor(long[] words) {
    return words[ENTERING] != 0 ? words[ENTERING] : words[WAITING];
  }

  public Safepoint safepoint(long[] words) {
    return switch (safepoint == 0 ? 0 : (int) words[SAFEPOINT]) {
      case SYNCHRONIZING -> Safepoint.AWAITED;
      case SYNCHRONIZED -> Safepoint.REACHED;
      default -> Safepoint.NONE;
    };
  }
}
