package io.stackweave.internal.walker;

import io.stackweave.internal.arch.Emulator;
import io.stackweave.internal.arch.FrameLayout;
import io.stackweave.internal.arch.Registers;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.code.CodeCache;
import io.stackweave.internal.hotspot.code.Interpreter;
import io.stackweave.internal.hotspot.code.Stubs;
import io.stackweave.internal.target.FrozenStack;
import io.stackweave.internal.target.MountedPart;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.Cursor.Arrival;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.VirtualWalks;
import io.stackweave.internal.walker.stack.Walk;
import io.stackweave.walker.PhysicalFrame;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The frames of a VM that generates code: interpreted, compiled, stub and entry frames, and the
 * anchors between them.
 */
final class GeneratedFrames implements JavaFrames {
  private static final Place ENTRY =
      Place.of(PhysicalFrame.Kind.ENTRY, List.of(Frame.stub("call_stub")));
  private static final String FREEZING = "jdk.internal.vm.Continuation.doYield";

  private final Cursor cursor;
  private final HotSpot vm;
  private final CodeCache codeCache;
  private final Interpreter interpreter;
  private final Stubs stubs;
  private final BytecodeSites bytecodeSites;
  private final CodeSites codeSites;
  private final InterpretedFrames interpreted;
  private final CompiledFrames compiled;
  private final FrozenFrames frozen;
  private final LongPredicate isAnyReturnAddress;

  /** A sample has the frozen frames of its innermost continuation alone. */
  private boolean metBarrier;

  GeneratedFrames(
      Cursor cursor,
      HotSpot vm,
      Emulator emulator,
      LongPredicate isAnyReturnAddress,
      int siteLimit) {
    this.cursor = cursor;
    this.vm = vm;
    this.isAnyReturnAddress = isAnyReturnAddress;
    codeCache = vm.codeCache();
    interpreter = vm.interpreter();
    stubs = vm.stubs();
    bytecodeSites = new BytecodeSites(cursor, vm.methods(), vm.stamps(), siteLimit / 4);
    codeSites = new CodeSites(cursor, vm, siteLimit);
    interpreted =
        new InterpretedFrames(cursor, interpreter, bytecodeSites, emulator, isAnyReturnAddress);
    compiled = new CompiledFrames(cursor, codeCache, codeSites, emulator, isAnyReturnAddress);
    frozen = new FrozenFrames(cursor, interpreter, bytecodeSites, codeSites);
  }

  @Override
  public void start() {
    metBarrier = false;
  }

  @Override
  public boolean addFrozen(FrozenStack stack) {
    return frozen.add(stack);
  }

  @Override
  public void clear() {
    bytecodeSites.clear();
    codeSites.clear();
  }

  @Override
  public boolean owns(long pc) {
    return codeCache.contains(pc);
  }

  @Override
  public boolean isReturnAddress(long pc) {
    return interpreter.contains(pc) || stubs.isReturnBarrier(pc) || codeSites.isReturnAddress(pc);
  }

  @Override
  public @Nullable Gap step() {
    if (cursor.anchorSp != 0) {
      meetAnchor();
    }
    long pc = cursor.registers.pc();
    if (cursor.arrival == Arrival.ANCHORED && isLeavingCarrier(pc)) {
      cursor.walk.addGap(Gap.FROZEN_FRAMES);
    }
    if (interpreter.contains(pc)) {
      return interpreted.step();
    }
    if (stubs.isEntryReturn(pc)) {
      return stepEntry();
    }
    return cursor.arrival != Arrival.INTERRUPTED && stubs.isReturnBarrier(pc)
        ? stepFrozen()
        : compiled.step();
  }

  /**
   * Once it has frozen a thread's frames, the VM says that the last Java frame is the one below.
   */
  private boolean isLeavingCarrier(long anchoredPc) {
    return cursor.sample.virtualThreadId() != 0 && anchoredPc == vm.continuations().enterReturn();
  }

  /** The frames on the stack have ended, and their callers are in the heap. */
  private @Nullable Gap stepFrozen() {
    Registers registers = cursor.registers;
    long barrier = registers.pc();
    long sp = registers.sp();
    MountedPart mounted = metBarrier || isFreezing() ? null : cursor.sample.mounted();
    metBarrier = true;
    boolean added = mounted != null && frozen.add(mounted.frozen());
    cursor.arrival = Arrival.FROM_JAVA;
    registers.moveTo(vm.continuations().enterReturn(), sp, 0);
    CodeSite entry = added ? codeSites.atCursor() : null;
    if (entry == null) {
      registers.moveTo(barrier, sp, 0);
      return Gap.FROZEN_FRAMES;
    }
    cursor.walk.add(entry.place, registers);
    return search(this::isCarrier) ? null : cursor.outOfStack();
  }

  /** Frames are then being copied to the heap, so they may be there twice, or in part. */
  private boolean isFreezing() {
    Walk walk = cursor.walk;
    for (int frame = 0; frame < walk.size(); frame++) {
      List<Frame> frames = walk.place(frame).frames();
      if (!frames.isEmpty() && frames.get(0).kind().isJava()) {
        return frames.get(0).name().equals(FREEZING);
      }
    }
    return true;
  }

  /**
   * Where the VM has recorded the last Java frame, its record is exact. Native code also calls
   * stubs, which it does not cover.
   */
  private void meetAnchor() {
    Registers registers = cursor.registers;
    long pc = registers.pc();
    if (cursor.anchorSp < registers.sp()) {
      cursor.anchorSp = 0;
    } else if (interpreter.contains(pc) || codeSites.setsAnchor(pc)) {
      cursor.takeAnchor(pc, registers.fp());
    }
  }

  private @Nullable Gap stepEntry() {
    SampleRecord stack = cursor.sample;
    Registers registers = cursor.registers;
    long fp = registers.fp();
    long anchor = stack.word(fp + cursor.frames.callWrapper()) + vm.threads().wrapperAnchor();
    if (fp < registers.sp() || anchor <= fp || !stack.holds(anchor + 16)) {
      return cursor.outOfStack();
    }
    cursor.walk.add(ENTRY, registers);
    cursor.anchorSp = stack.word(anchor) > anchor ? stack.word(anchor) : 0;
    cursor.anchorPc = stack.word(anchor + 8);
    cursor.anchorFp = stack.word(anchor + 16);
    registers.moveTo(
        stack.word(fp + FrameLayout.RETURN_ADDRESS), fp + FrameLayout.CALLER_SP, stack.word(fp));
    cursor.arrival = Arrival.FROM_LEAF;
    return null;
  }

  @Override
  public boolean resume(Gap gap) {
    if (cursor.anchorSp != 0) {
      cursor.takeAnchor(cursor.sample.word(cursor.anchorSp - 8), 0);
      return true;
    }
    // Above native frames a search could find what an earlier call left in a local array.
    boolean amongJavaFrames =
        owns(cursor.registers.pc())
            || cursor.arrival == Arrival.FROM_JAVA
            || (cursor.walk.size() < 3 && vm.threads().isInJava(cursor.sample));
    return amongJavaFrames
        && ((gap == Gap.FROZEN_FRAMES && search(this::isCarrier)) || search(this::isEntry));
  }

  /**
   * Looks up the stack for a return address, with the caller's fp below it, that a test accepts.
   */
  private boolean search(BooleanSupplier accepts) {
    SampleRecord stack = cursor.sample;
    Registers registers = cursor.registers;
    long from = registers.sp();
    cursor.arrival = Arrival.FROM_JAVA;
    for (long slot = from & -8; stack.holds(slot); slot += 8) {
      registers.moveTo(stack.word(slot), slot + 8, stack.word(slot - 8));
      if (owns(registers.pc()) && accepts.getAsBoolean()) {
        return true;
      }
    }
    registers.setSp(from);
    return false;
  }

  private boolean isEntry() {
    Registers registers = cursor.registers;
    long fp = registers.fp();
    return stubs.isEntryReturn(registers.pc())
        && fp > registers.sp()
        && cursor.sample.word(fp + cursor.frames.callWrapper()) > fp
        && isAnyReturnAddress.test(
            cursor.layout.codeAddress(cursor.sample.word(fp + FrameLayout.RETURN_ADDRESS)));
  }

  /** A virtual thread's frames stand on the frame that its carrier's Continuation.run called. */
  private boolean isCarrier() {
    Registers registers = cursor.registers;
    if (interpreter.contains(registers.pc())) {
      return registers.fp() > registers.sp()
          && bytecodeSites
              .name(cursor.sample.word(registers.fp() + FrameLayout.METHOD))
              .equals(VirtualWalks.CARRIER_METHOD);
    }
    CodeSite site = codeSites.atCursor();
    return site != null && site.place.frames().get(0).name().equals(VirtualWalks.CARRIER_METHOD);
  }
}
