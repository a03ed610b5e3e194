package io.stackweave.internal.arch.aarch64;

import static io.stackweave.internal.arch.aarch64.A64Architecture.LINK;
import static io.stackweave.internal.arch.aarch64.Instruction.BYTES;
import static io.stackweave.internal.arch.aarch64.Instruction.SP_OR_ZERO;
import static io.stackweave.internal.arch.aarch64.Instruction.bit;
import static io.stackweave.internal.arch.aarch64.Instruction.bits;
import static io.stackweave.internal.arch.aarch64.Instruction.rd;
import static io.stackweave.internal.arch.aarch64.Instruction.rn;
import static io.stackweave.internal.arch.aarch64.Instruction.signedBits;

import io.stackweave.internal.arch.Code;
import io.stackweave.internal.arch.InstructionSet;
import io.stackweave.internal.arch.Machine;
import io.stackweave.internal.arch.RegisterLayout;
import io.stackweave.internal.arch.StackCopy;

/**
 * Where instructions send control. {@link Arithmetic} and {@link Transfers} say what the others do
 * to the registers. The link register nearly always holds some return address, so every write of a
 * register that is not followed must make it unknown.
 */
final class A64Instructions implements InstructionSet {
  private static final int EXCEPTION_PC = 3;
  private static final int LAST_VOLATILE = 18;
  private static final int ALWAYS = 14;

  private final Code code;
  private final FarBranches far;
  private long target;
  private int jumpRegister;

  A64Instructions(Code code) {
    this.code = code;
    far = new FarBranches(code);
  }

  @Override
  public Flow execute(Machine machine, StackCopy stack) {
    long pc = machine.pc();
    if (pc % BYTES != 0) {
      return Flow.STOP;
    }
    int in = Instruction.at(code, pc);
    machine.goTo(pc + BYTES);
    switch (bits(in, 25, 4)) {
      case 0b0000, 0b0001, 0b0011 -> {
        return Flow.STOP;
      }
      case 0b1010, 0b1011 -> {
        return branch(in, pc, machine);
      }
      case 0b1000, 0b1001 -> Arithmetic.withConstant(in, pc, machine);
      case 0b0101, 0b1101 -> Arithmetic.withRegisters(in, machine);
      case 0b0010, 0b0111, 0b1111 -> Arithmetic.withVectors(in, machine);
      default -> Transfers.apply(in, machine, stack);
    }
    return Flow.NEXT;
  }

  @Override
  public long target() {
    return target;
  }

  @Override
  public int jumpRegister() {
    return jumpRegister;
  }

  @Override
  public int exceptionPcRegister() {
    return EXCEPTION_PC;
  }

  private Flow branch(int in, long pc, Machine machine) {
    if (Instruction.isCall(in)) {
      target =
          Instruction.isDirectCall(in)
              ? far.pastTrampoline(Instruction.target(in, pc))
              : far.targetOf(pc);
      forgetVolatile(machine);
      return Flow.CALL;
    }
    if (Instruction.isJump(in)) {
      target = Instruction.target(in, pc);
      return Flow.JUMP;
    }
    if (Instruction.isExit(in)) {
      return exit(in, pc, machine);
    }
    if (in >>> 24 == 0x54) {
      target = pc + BYTES * signedBits(in, 5, 19);
      return bits(in, 0, 4) >= ALWAYS ? Flow.JUMP : Flow.BRANCH;
    }
    // cbz and cbnz; with bit 25, tbz and tbnz
    if ((in & 0x7c000000) == 0x34000000) {
      target = pc + BYTES * signedBits(in, 5, bit(in, 25) ? 14 : 19);
      return Flow.BRANCH;
    }
    return system(in, machine);
  }

  private Flow exit(int in, long pc, Machine machine) {
    if (Instruction.isReturn(in)) {
      machine.copy(LINK, rn(in) == SP_OR_ZERO ? LINK : rn(in), 0);
      return Flow.RETURN;
    }
    if (far.endsImportStub(pc)) {
      jumpRegister = RegisterLayout.NONE;
      return Flow.JUMP_BY_IMPORT;
    }
    if (far.picksCase(pc)) {
      return Flow.NEXT;
    }
    jumpRegister = rn(in);
    target = far.targetOf(pc);
    return target != 0 ? Flow.JUMP : Flow.JUMP_BY_REGISTER;
  }

  /** Hints, signing among them, and barriers change nothing that matters here. */
  private static Flow system(int in, Machine machine) {
    if (in == Instruction.SYSTEM_CALL) {
      machine.forget(0);
      return Flow.NEXT;
    }
    if (in >>> 24 != 0xd5) {
      return Flow.STOP;
    }
    if (bit(in, 21)) {
      Arithmetic.clobber(rd(in), machine);
    }
    return Flow.NEXT;
  }

  private static void forgetVolatile(Machine machine) {
    for (int register = 0; register <= LAST_VOLATILE; register++) {
      machine.forget(register);
    }
    machine.forget(LINK);
  }
}
