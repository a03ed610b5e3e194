package io.stackweave.internal.arch.x86_64;

import static io.stackweave.internal.arch.x86_64.X86Architecture.FP;
import static io.stackweave.internal.arch.x86_64.X86Architecture.SP;

import io.stackweave.internal.arch.Code;
import io.stackweave.internal.arch.InstructionSet;
import io.stackweave.internal.arch.Machine;
import io.stackweave.internal.arch.StackCopy;

/** What instructions do to the registers that lead back to a caller. */
final class X86Instructions implements InstructionSet {
  private static final int RAX = 0, RDX = 2;

  private final Instruction in;
  private long target;

  X86Instructions(Code code) {
    in = new Instruction(code);
  }

  @Override
  public Flow execute(Machine machine, StackCopy stack) {
    long next = in.decode(machine.pc());
    if (next == 0) {
      return Flow.STOP;
    }
    machine.goTo(next);
    target = next + in.immediate;
    if ((in.opcode & ~0xf) == 0x70 || (in.opcode & ~0xf) == Instruction.ESCAPED + 0x80) {
      return Flow.BRANCH;
    }
    if (in.isCall()) {
      machine.forget(RAX);
      machine.forget(RDX);
    }
    return switch (in.opcode) {
      case 0xc3 -> Flow.RETURN;
      case 0xe8 -> Flow.CALL;
      case 0xe9, 0xeb -> Flow.JUMP;
      case 0xcc, 0xf4, Instruction.ESCAPED + 0x0b -> Flow.STOP;
      default -> {
        if (in.isExit()) {
          yield in.pcRelative ? Flow.JUMP_BY_IMPORT : Flow.JUMP_BY_REGISTER;
        }
        apply(machine, stack);
        yield Flow.NEXT;
      }
    };
  }

  @Override
  public long target() {
    return target;
  }

  @Override
  public int jumpRegister() {
    return in.direct ? in.base : Instruction.NO_REGISTER;
  }

  @Override
  public int exceptionPcRegister() {
    return RDX;
  }

  private void apply(Machine machine, StackCopy stack) {
    switch (in.opcode) {
      case 0x50, 0x51, 0x52, 0x53, 0x54, 0x55, 0x56, 0x57 -> machine.push(in.register);
      case 0x58, 0x59, 0x5a, 0x5b, 0x5c, 0x5d, 0x5e, 0x5f -> machine.pop(in.register, stack);
      case 0x68, 0x6a, 0x9c -> machine.push(Instruction.NO_REGISTER);
      case 0x8f, 0x9d -> machine.moveSp(8);
      case 0xff -> {
        if (in.extension() == 6) {
          machine.push(in.direct ? in.base : Instruction.NO_REGISTER);
        }
      }
      case 0xc9 -> {
        machine.copy(SP, FP, 0);
        machine.pop(FP, stack);
      }
      case 0x89 -> store(machine);
      case 0x8b, 0x8d -> load(machine, stack);
      case 0x81, 0x83 -> arithmetic(machine);
      case 0x01, 0x21, 0x29 -> {
        if (in.direct) {
          machine.forget(in.base);
        }
      }
      case 0x03, 0x23, 0x2b, 0xb8, 0xb9, 0xba, 0xbb, 0xbc, 0xbd, 0xbe, 0xbf ->
          machine.forget(in.register);
      default -> {}
    }
  }

  private void store(Machine machine) {
    if (in.direct && in.wide) {
      machine.copy(in.base, in.register, 0);
    } else if (in.direct) {
      machine.forget(in.base);
    } else if (in.wide && (in.base == SP || in.base == FP) && machine.knows(in.base)) {
      machine.write(machine.value(in.base) + in.displacement, in.register);
    }
  }

  private void load(Machine machine, StackCopy stack) {
    if (!in.wide || in.base == Instruction.NO_REGISTER) {
      machine.forget(in.register);
    } else if (in.direct || in.opcode == 0x8d) {
      machine.copy(in.register, in.base, in.displacement);
    } else {
      machine.read(in.register, in.base, in.displacement, stack);
    }
  }

  private void arithmetic(Machine machine) {
    if (!in.direct || in.extension() == 7) {
      return;
    }
    if (in.wide && (in.extension() == 0 || in.extension() == 5)) {
      machine.copy(in.base, in.base, in.extension() == 0 ? in.immediate : -in.immediate);
    } else if (in.wide && in.extension() == 4 && machine.knows(in.base)) {
      machine.compute(in.base, machine.value(in.base) & in.immediate);
    } else {
      machine.forget(in.base);
    }
  }
}
