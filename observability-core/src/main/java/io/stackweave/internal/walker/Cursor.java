package io.stackweave.internal.walker;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.FrameLayout;
import io.stackweave.internal.arch.RegisterLayout;
import io.stackweave.internal.arch.Registers;
import io.stackweave.internal.arch.UnwindRule;
import io.stackweave.internal.hotspot.tables.Stamps;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Walk;
import org.jspecify.annotations.Nullable;

/** Where a walk stands: the frame that is next, and how it was reached. */
final class Cursor {
  /** How a frame was reached, which says what its pc and sp mean. */
  enum Arrival {
    /** A signal or the kernel stopped it, at any instruction. */
    INTERRUPTED,
    /** It called Java code, so its frame is whole and its pc follows a call. */
    FROM_JAVA,
    /** It called native code or a stub, perhaps with more on the stack than its frame. */
    FROM_LEAF,
    /** The VM recorded it, so its frame is whole, though its pc may follow no call. */
    ANCHORED
  }

  final RegisterLayout layout;
  final FrameLayout frames;
  final Registers registers;
  final Walk walk = new Walk();
  final Footprint footprint = new Footprint();
  SampleRecord sample = SampleRecord.of(new byte[SampleRecord.STACK_AT]);
  Arrival arrival = Arrival.INTERRUPTED;
  boolean atRoot;

  /** Whether the frame that was last interrupted faulted before it could fetch an instruction. */
  boolean badPc;

  long codeStamp;
  long classStamp;
  long libraryStamp;
  long newCodeCount;

  /**
   * The last Java frame before the native frames that are being walked; its sp is 0 if there is
   * none.
   */
  long anchorSp, anchorPc, anchorFp;

  Cursor(Architecture architecture, int release) {
    layout = architecture.registers();
    frames = architecture.frames(release);
    registers = new Registers(layout);
  }

  void start(SampleRecord next) {
    sample = next;
    next.loadInto(registers);
    walk.clear();
    footprint.giveUp();
    arrival = Arrival.INTERRUPTED;
    atRoot = false;
    badPc = next.badPc();
    codeStamp = Stamps.ofCode(next);
    classStamp = Stamps.ofClasses(next);
    libraryStamp = next.stamp(SampleRecord.LIBRARIES);
    anchorSp = next.anchorSp();
    anchorPc = next.anchorPc();
    anchorFp = next.anchorFp();
  }

  /** Moves to the anchor. Where the VM left its pc or fp out, the given ones stand in. */
  void takeAnchor(long pc, long fp) {
    registers.moveTo(anchorPc != 0 ? anchorPc : pc, anchorSp, anchorFp != 0 ? anchorFp : fp);
    arrival = Arrival.ANCHORED;
    anchorSp = 0;
  }

  @Nullable Gap follow(UnwindRule rule, Arrival next) {
    arrival = next;
    return rule.apply(registers, sample) ? null : outOfStack();
  }

  /** The gap for a frame that leads out of the copy. */
  Gap outOfStack() {
    return sample.cut() ? Gap.STACK_TOO_DEEP : Gap.CALLER_NOT_PROVED;
  }
}
