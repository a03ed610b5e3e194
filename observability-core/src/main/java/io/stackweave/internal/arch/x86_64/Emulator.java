package io.stackweave.internal.arch.x86_64;

import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.SampleRecord;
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
  private static final int SP = Registers.SP;
  private static final int FP = Registers.FP;
  private static final int EXCEPTION_PC = 2;

  /** Two registers that hold nothing that a caller needs, once code has left. */
  private static final int RETURN_ADDRESS = 10, SAVED_FP = 11;

  /** Says what a place in the code means. */
  public interface Guide {
    /** Whether a jump to an address stays in this code. */
    boolean contains(long pc);

    /** The frame's size if it is known to be whole at a pc; otherwise 0. */
    default int frameBytesAt(long pc) {
      return 0;
    }

    /** Likewise, at a call to a target. */
    default int frameBytesOnCall(long target) {
      return 0;
    }

    /** Likewise, at a jump out of this code. */
    default int frameBytesOnJump(long target) {
      return 0;
    }

    /** Whether the return address is known to be on top of the stack at a pc. */
    default boolean isFramelessAt(long pc) {
      return false;
    }

    /** Whether a jump through a register leaves, as opposed to being a switch. */
    boolean leavesByRegister();

    /** Whether such a jump may itself be the return, as it is in the interpreter. */
    default boolean returnsByRegister() {
      return false;
    }

    /**
     * Whether such a jump goes to an exception handler, which is told the pc that it unwinds to.
     */
    default boolean dispatchesExceptions() {
      return false;
    }

    /** Whether an address may be returned to. */
    boolean isReturnAddress(long address);
  }

  private final Instruction instruction;
  private final Machine.Writes writes = new Machine.Writes();
  private final Machine machine = new Machine(writes);
  private final Machine[] branches =
      Stream.generate(() -> new Machine(writes)).limit(MAX_BRANCHES).toArray(Machine[]::new);
  private final long[] visited = new long[1 << VISITED_BITS];
  private final Registers first = new Registers();
  private int branchCount;
  private long search;
  private boolean returned;
  private @Nullable UnwindRule rule;

  public Emulator(Memory memory) {
    instruction = new Instruction(memory);
  }

  /**
   * Steps the registers to the caller. Returns false, and changes nothing, if no path gets there.
   */
  public boolean unwind(Registers registers, SampleRecord stack, Guide guide) {
    rule = null;
    first.copyFrom(registers);
    if (!explore(stack, guide, 0)) {
      return false;
    }
    rule = generalize();
    registers.moveTo(machine.values[RETURN_ADDRESS], machine.values[SP], 0);
    copyOut(registers, FP, SAVED_FP);
    copyOut(registers, Registers.BYTECODE, Registers.BYTECODE);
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
    return !returned && instruction.isExit();
  }

  /**
   * How far fp is above sp at a pc, by running there from the function's start; -1 if that varies.
   */
  public long framePointerOffset(long functionStart, long pc, SampleRecord stack, Guide guide) {
    first.moveTo(functionStart, 1L << 60, 0);
    boolean fixed =
        explore(stack, guide, pc) && machine.origins[SP] == SP && machine.origins[FP] == SP;
    return fixed ? machine.values[FP] - machine.values[SP] : -1;
  }

  private boolean explore(SampleRecord stack, Guide guide, long goal) {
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

  private Step step(SampleRecord stack, Guide guide) {
    int frameBytes = guide.frameBytesAt(machine.pc);
    if (frameBytes > 0 || guide.isFramelessAt(machine.pc)) {
      return leave(frameBytes, false, stack, guide);
    }
    long next = guide.contains(machine.pc) ? instruction.decode(machine.pc) : 0;
    if (next == 0) {
      return Step.DEAD_END;
    }
    machine.pc = next;
    int opcode = instruction.opcode;
    long target = next + instruction.immediate;
    if ((opcode & ~0xf) == 0x70 || (opcode & ~0xf) == Instruction.ESCAPED + 0x80) {
      branch(target, guide);
      return Step.GO_ON;
    }
    return switch (opcode) {
      case 0xc3 -> leave(0, true, stack, guide);
      case 0xe8 -> call(target, stack, guide);
      case 0xe9, 0xeb -> jump(target, stack, guide);
      case 0xcc, 0xf4, Instruction.ESCAPED + 0x0b -> Step.DEAD_END;
      default -> {
        if (instruction.isExit()) {
          yield jumpByRegister(stack, guide);
        }
        machine.execute(instruction, stack);
        yield Step.GO_ON;
      }
    };
  }

  private void branch(long target, Guide guide) {
    if (guide.contains(target) && branchCount < MAX_BRANCHES && firstVisit(target)) {
      branches[branchCount].copyFrom(machine);
      branches[branchCount++].pc = target;
    }
  }

  private Step call(long target, SampleRecord stack, Guide guide) {
    int frameBytes = guide.frameBytesOnCall(target);
    return frameBytes > 0 ? leave(frameBytes, true, stack, guide) : Step.GO_ON;
  }

  private Step jump(long target, SampleRecord stack, Guide guide) {
    if (!guide.contains(target)) {
      return leave(guide.frameBytesOnJump(target), false, stack, guide);
    }
    machine.pc = target;
    return firstVisit(target) ? Step.GO_ON : Step.DEAD_END;
  }

  private Step jumpByRegister(SampleRecord stack, Guide guide) {
    if (!guide.leavesByRegister() && !instruction.pcRelative) {
      return Step.DEAD_END;
    }
    int register = guide.dispatchesExceptions() ? EXCEPTION_PC : instruction.base;
    boolean popped = guide.dispatchesExceptions() || guide.returnsByRegister();
    if (popped
        && instruction.direct
        && machine.knows(register)
        && machine.knows(SP)
        && guide.isReturnAddress(machine.values[register])) {
      machine.values[RETURN_ADDRESS] = machine.values[register];
      machine.origins[RETURN_ADDRESS] = Machine.COMPUTED;
      keepFp();
      returned = true;
      return Step.LEFT;
    }
    return guide.dispatchesExceptions() ? Step.DEAD_END : leave(0, false, stack, guide);
  }

  /** Pops a whole frame, if there is one, and then the return address. */
  private Step leave(int frameBytes, boolean returns, SampleRecord stack, Guide guide) {
    if (frameBytes > 0) {
      machine.values[SP] += frameBytes - 16;
      machine.pop(FP, stack);
    }
    keepFp();
    machine.pop(RETURN_ADDRESS, stack);
    returned = returns || frameBytes > 0;
    return machine.knows(RETURN_ADDRESS) && guide.isReturnAddress(machine.values[RETURN_ADDRESS])
        ? Step.LEFT
        : Step.DEAD_END;
  }

  private void keepFp() {
    machine.values[SAVED_FP] = machine.values[FP];
    machine.origins[SAVED_FP] = machine.origins[FP];
    machine.sources[SAVED_FP] = machine.sources[FP];
  }

  private void copyOut(Registers registers, int to, int from) {
    if (machine.knows(from)) {
      registers.set(to, machine.values[from]);
    } else {
      registers.forget(to);
    }
  }

  private @Nullable UnwindRule generalize() {
    int base = machine.origins[SP];
    long cfa = machine.values[SP];
    boolean fpSaved =
        machine.origins[SAVED_FP] == Machine.LOADED && machine.sources[SAVED_FP] < cfa;
    boolean fpUnchanged = machine.origins[SAVED_FP] == FP && machine.values[SAVED_FP] == first.fp();
    if ((base != SP && base != FP)
        || machine.origins[RETURN_ADDRESS] != Machine.LOADED
        || machine.sources[RETURN_ADDRESS] != cfa - 8
        || !(fpSaved || fpUnchanged)) {
      return null;
    }
    return new UnwindRule(
        base,
        (int) (cfa - first.get(base)),
        fpSaved ? (int) (machine.sources[SAVED_FP] - cfa) : 0,
        0,
        0);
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
