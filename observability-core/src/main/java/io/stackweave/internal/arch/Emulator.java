package io.stackweave.internal.arch;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the caller of code that has no frame of known size, by running ahead to where it leaves.
 * That covers prologues, epilogues, adapters, stubs and native code without tables, with no pattern
 * for each. Both ways of a branch are tried, since every path must leave the stack the same; calls
 * are stepped over.
 */
public final class Emulator {
  private static final int MAX_INSTRUCTIONS = 20_000;
  private static final int MAX_BRANCHES = 64;
  private static final int VISITED_BITS = 11;

  private final RegisterLayout layout;
  private final InstructionSet instructions;
  private final Machine machine;
  private final Machine[] branches;
  private final long[] visited = new long[1 << VISITED_BITS];
  private final Registers first;
  private int branchCount;
  private long search;
  private boolean returned;
  private boolean jumpedByRegister;
  private boolean atHandler;
  private @Nullable UnwindRule rule;

  public Emulator(RegisterLayout layout, InstructionSet instructions) {
    this.layout = layout;
    this.instructions = instructions;
    Machine.Writes writes = new Machine.Writes();
    machine = new Machine(layout, writes);
    branches =
        Stream.generate(() -> new Machine(layout, writes))
            .limit(MAX_BRANCHES)
            .toArray(Machine[]::new);
    first = new Registers(layout);
  }

  /**
   * Steps the registers to the caller. Returns false, and changes nothing, if no path gets there.
   */
  public boolean unwind(Registers registers, StackCopy stack, Guide guide) {
    rule = null;
    first.copyFrom(registers);
    if (!explore(stack, guide, 0)) {
      return false;
    }
    rule = generalize();
    registers.moveTo(machine.value(machine.returnAddress), machine.value(layout.sp()), 0);
    copyOut(registers, layout.fp(), machine.savedFp);
    copyOut(registers, layout.bytecode(), layout.bytecode());
    return true;
  }

  /** After {@link #unwind}, the same step as a rule, if it holds for every sample at that pc. */
  public @Nullable UnwindRule rule() {
    return rule;
  }

  /**
   * After {@link #unwind}, whether the code returned, as opposed to jumping on to another callee.
   */
  public boolean returned() {
    return returned;
  }

  /** After {@link #unwind}, whether it jumped on through a register. */
  public boolean jumpedByRegister() {
    return !returned && jumpedByRegister;
  }

  /** After {@link #unwind}, whether the pc is an exception handler's, and not after a call. */
  public boolean reachedHandler() {
    return atHandler;
  }

  /** After {@link #unwind}, what a register held as the code left; 0 if that is not known. */
  public long valueOnLeaving(int register) {
    return machine.knows(register) ? machine.value(register) : 0;
  }

  /**
   * How far fp is above sp at a pc, by running there from the function's start; -1 if that varies.
   */
  public long framePointerOffset(long functionStart, long pc, StackCopy stack, Guide guide) {
    int sp = layout.sp();
    int fp = layout.fp();
    first.moveTo(functionStart, 1L << 60, 0);
    boolean fixed =
        explore(stack, guide, pc) && machine.origins[sp] == sp && machine.origins[fp] == sp;
    return fixed ? machine.value(fp) - machine.value(sp) : -1;
  }

  private boolean explore(StackCopy stack, Guide guide, long goal) {
    search++;
    branchCount = 0;
    machine.start(first);
    for (int count = 0; count < MAX_INSTRUCTIONS; count++) {
      if (machine.pc == goal) {
        return true;
      }
      Step step = step(stack, guide);
      if (step == Step.LEFT && goal == 0) {
        return true;
      }
      if (step != Step.GO_ON) {
        if (branchCount == 0) {
          return false;
        }
        machine.copyFrom(branches[--branchCount]);
      }
    }
    return false;
  }

  private enum Step {
    GO_ON,
    DEAD_END,
    LEFT
  }

  private Step step(StackCopy stack, Guide guide) {
    jumpedByRegister = atHandler = false;
    int frameBytes = guide.frameBytesAt(machine.pc);
    if (frameBytes > 0 || guide.isFramelessAt(machine.pc)) {
      return leave(frameBytes, false, stack, guide);
    }
    if (!guide.contains(machine.pc)) {
      return Step.DEAD_END;
    }
    if (guide.dispatchesExceptions() && machine.knows(instructions.exceptionPcRegister())) {
      // The code may fetch that pc anew from its thread, which the sample has no copy of.
      machine.copy(machine.exceptionPc, instructions.exceptionPcRegister(), 0);
    }
    return switch (instructions.execute(machine, stack)) {
      case NEXT -> Step.GO_ON;
      case BRANCH -> branch(instructions.target(), guide);
      case JUMP -> jump(instructions.target(), stack, guide);
      case CALL -> call(instructions.target(), stack, guide);
      case RETURN -> ret(stack, guide);
      case JUMP_BY_REGISTER -> guide.leavesByRegister() ? jumpOut(stack, guide) : Step.DEAD_END;
      case JUMP_BY_IMPORT -> jumpOut(stack, guide);
      case STOP -> Step.DEAD_END;
    };
  }

  private Step branch(long target, Guide guide) {
    if (guide.contains(target) && branchCount < MAX_BRANCHES && firstVisit(target)) {
      branches[branchCount].copyFrom(machine);
      branches[branchCount++].pc = target;
    }
    return Step.GO_ON;
  }

  private Step call(long target, StackCopy stack, Guide guide) {
    int frameBytes = target == 0 ? 0 : guide.frameBytesOnCall(target);
    return frameBytes > 0 ? leave(frameBytes, true, stack, guide) : Step.GO_ON;
  }

  private Step jump(long target, StackCopy stack, Guide guide) {
    if (!guide.contains(target)) {
      return leave(guide.frameBytesOnJump(target), false, stack, guide);
    }
    machine.pc = target;
    return firstVisit(target) ? Step.GO_ON : Step.DEAD_END;
  }

  /** A stub may send an exception to its handler by changing its own return address. */
  private Step ret(StackCopy stack, Guide guide) {
    Step step = leave(0, true, stack, guide);
    return step == Step.DEAD_END && guide.dispatchesExceptions()
        ? dispatch(machine.returnAddress, guide)
        : step;
  }

  private Step jumpOut(StackCopy stack, Guide guide) {
    jumpedByRegister = true;
    int through = instructions.jumpRegister();
    if (guide.dispatchesExceptions()) {
      return through == RegisterLayout.NONE ? Step.DEAD_END : dispatch(through, guide);
    }
    return guide.returnsByRegister()
            && through != RegisterLayout.NONE
            && isReturnAddress(through, guide)
        ? arriveAt(through)
        : leave(0, false, stack, guide);
  }

  /**
   * The pc that the exception unwinds to says more than its handler does. But unless it comes from
   * the stack, it may be what a call has left in that register.
   */
  private Step dispatch(int handler, Guide guide) {
    atHandler =
        machine.origins[machine.exceptionPc] != Machine.LOADED
            && machine.knows(handler)
            && guide.isHandler(layout.codeAddress(machine.value(handler)));
    if (atHandler) {
      return arriveAt(handler);
    }
    return isReturnAddress(machine.exceptionPc, guide)
        ? arriveAt(machine.exceptionPc)
        : Step.DEAD_END;
  }

  private Step arriveAt(int register) {
    machine.compute(machine.returnAddress, machine.value(register));
    machine.copy(machine.savedFp, layout.fp(), 0);
    returned = true;
    return machine.knows(layout.sp()) ? Step.LEFT : Step.DEAD_END;
  }

  /** Pops a whole frame, if there is one, and takes the return address from where it then is. */
  private Step leave(int frameBytes, boolean returns, StackCopy stack, Guide guide) {
    if (frameBytes > 0) {
      machine.moveSp(frameBytes - FrameLayout.CALLER_SP);
      machine.pop(layout.fp(), stack);
    }
    machine.copy(machine.savedFp, layout.fp(), 0);
    if (frameBytes == 0 && layout.hasLink()) {
      machine.copy(machine.returnAddress, layout.link(), 0);
    } else {
      machine.pop(machine.returnAddress, stack);
    }
    returned = returns || frameBytes > 0;
    return machine.knows(layout.sp()) && isReturnAddress(machine.returnAddress, guide)
        ? Step.LEFT
        : Step.DEAD_END;
  }

  private boolean isReturnAddress(int register, Guide guide) {
    return machine.knows(register)
        && guide.isReturnAddress(layout.codeAddress(machine.value(register)));
  }

  private void copyOut(Registers registers, int to, int from) {
    if (machine.knows(from)) {
      registers.set(to, machine.value(from));
    } else {
      registers.forget(to);
    }
  }

  private @Nullable UnwindRule generalize() {
    int base = machine.origins[layout.sp()];
    long cfa = machine.value(layout.sp());
    int returnSlot = slotOf(machine.returnAddress, layout.link(), cfa);
    int fpSlot = slotOf(machine.savedFp, layout.fp(), cfa);
    boolean simple =
        (base == layout.sp() || base == layout.fp())
            && (layout.hasLink() ? returnSlot <= 0 : returnSlot == -8)
            && fpSlot <= 0;
    return simple
        ? new UnwindRule(base, (int) (cfa - first.get(base)), returnSlot, fpSlot, 0, 0)
        : null;
  }

  /** Where below cfa a value was loaded from; 0 if it is a register's first value; otherwise 1. */
  private int slotOf(int value, int register, long cfa) {
    if (machine.origins[value] == Machine.LOADED && machine.sources[value] < cfa) {
      return (int) (machine.sources[value] - cfa);
    }
    return machine.origins[value] == register && machine.value(value) == first.get(register)
        ? 0
        : 1;
  }

  /** A forgotten address is only explored again, so one entry for each hash will do. */
  private boolean firstVisit(long address) {
    int slot = (int) ((address * 0x9E3779B97F4A7C15L) >>> (64 - VISITED_BITS));
    long mark = address ^ search << 48;
    boolean isNew = visited[slot] != mark;
    visited[slot] = mark;
    return isNew;
  }
}
