package io.stackweave.internal.arch.aarch64;

import static io.stackweave.internal.arch.aarch64.Instruction.BYTES;

import io.stackweave.internal.arch.Code;
import io.stackweave.internal.arch.CodePatterns;
import io.stackweave.internal.arch.FrameSetup;
import java.util.stream.LongStream;

/** Recognises short runs of machine code. */
final class A64Patterns implements CodePatterns {
  /** {@code mov x8, #139; svc #0}: where a signal handler returns to. */
  private static final long SIGRETURN = 0xd4000001_d2801168L;

  /** {@code stp x29, x30, [sp, #80]; add x29, sp, #80}: the interpreter links a new frame. */
  private static final long LINK_FRAME = 0x910143fd_a9057bfdL;

  /** {@code stp xzr, any, [sp, #64]}: it saves its caller's sp there. */
  private static final int SAVE_SENDER = 0xa90403ff, SECOND_OF_PAIR = 0x7c00;

  /** {@code stp x29, x30, [sp, #-16]!; mov x29, sp} */
  private static final long ENTER = 0x910003fd_a9bf7bfdL;

  /** {@code mov sp, x29; ldp x29, x30, [sp], #16} */
  private static final long LEAVE = 0xa8c17bfd_910003bfL;

  private static final int EPILOGUE_INSTRUCTIONS = 8;

  private final Code code;
  private final FarBranches far;

  A64Patterns(Code code) {
    this.code = code;
    far = new FarBranches(code);
  }

  @Override
  public boolean followsCall(long address) {
    return address % BYTES == 0 && Instruction.isCall(Instruction.at(code, address - BYTES));
  }

  @Override
  public long calleeBefore(long address) {
    int in = address % BYTES == 0 ? Instruction.at(code, address - BYTES) : 0;
    return Instruction.isDirectCall(in)
        ? far.pastImportStub(Instruction.target(in, address - BYTES))
        : 0;
  }

  @Override
  public long[] findCallsOf(long function, long start, long end) {
    LongStream.Builder returnAddresses = LongStream.builder();
    for (long at = start; at < end; at += BYTES) {
      int in = Instruction.at(code, at);
      if (Instruction.isDirectCall(in) && Instruction.target(in, at) == function) {
        returnAddresses.add(at + BYTES);
      }
    }
    return returnAddresses.build().toArray();
  }

  @Override
  public boolean isSystemCall(long address) {
    return Instruction.at(code, address) == Instruction.SYSTEM_CALL;
  }

  /**
   * It follows jumps, for libffi takes some after its frame has gone, and its table says nothing.
   */
  @Override
  public boolean isNearReturn(long pc) {
    long at = pc;
    for (int count = 0; count < EPILOGUE_INSTRUCTIONS; count++) {
      int in = Instruction.at(code, at);
      if (Instruction.isCall(in) || Instruction.isExit(in)) {
        return Instruction.isReturn(in) || (Instruction.isJumpByRegister(in) && far.picksCase(at));
      }
      at = Instruction.isJump(in) ? Instruction.target(in, at) : at + BYTES;
    }
    return false;
  }

  @Override
  public boolean isSignalReturn(long address) {
    return code.unsigned(address, 8) == SIGRETURN;
  }

  @Override
  public boolean isInSignalReturn(long pc) {
    return isSignalReturn(pc) || isSignalReturn(pc - BYTES);
  }

  @Override
  public FrameSetup findFrameSetup(long start, long end) {
    long fpSet = 0;
    for (long at = start; at + BYTES < end; at += BYTES) {
      if (fpSet == 0 && code.unsigned(at, 8) == LINK_FRAME) {
        fpSet = at + 2 * BYTES;
      } else if (fpSet != 0 && (Instruction.at(code, at) & ~SECOND_OF_PAIR) == SAVE_SENDER) {
        return new FrameSetup(start, fpSet, at + BYTES);
      }
    }
    return FrameSetup.NONE;
  }

  /** With no red zone, a frame is lost as soon as sp is above it. */
  @Override
  public long[] findExits(long start, long end) {
    LongStream.Builder ranges = LongStream.builder();
    boolean inner = false;
    long dropped = 0;
    for (long at = start; at + BYTES <= end; at += BYTES) {
      long two = at + 2 * BYTES <= end ? code.unsigned(at, 8) : 0;
      if (dropped != 0 && Instruction.isExit(Instruction.at(code, at))) {
        ranges.add(dropped).add(at + BYTES);
        dropped = 0;
      } else if (two == LEAVE && !inner && dropped == 0) {
        dropped = at + BYTES;
      } else if (two == ENTER || two == LEAVE) {
        inner = two == ENTER;
      }
    }
    return ranges.build().toArray();
  }

  @Override
  public long[] findInnerFrames(long start, long end) {
    LongStream.Builder ranges = LongStream.builder();
    long entered = 0;
    for (long at = start; at + 2 * BYTES <= end; at += BYTES) {
      long two = code.unsigned(at, 8);
      if (two == ENTER) {
        entered = at + 2 * BYTES;
      } else if (two == LEAVE && entered != 0) {
        ranges.add(entered).add(at + 2 * BYTES);
        entered = 0;
      }
    }
    return ranges.build().toArray();
  }
}
