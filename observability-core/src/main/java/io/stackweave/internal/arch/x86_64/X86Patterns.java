package io.stackweave.internal.arch.x86_64;

import io.stackweave.internal.arch.Code;
import io.stackweave.internal.arch.CodePatterns;
import io.stackweave.internal.arch.FrameSetup;
import java.util.stream.LongStream;

/** Recognises short runs of machine code. */
final class X86Patterns implements CodePatterns {
  /** {@code mov rax, 15; syscall}: where a signal handler returns to. */
  private static final long SIGRETURN = 0x0f_0000000f_c0c748L;

  /**
   * {@code push rax; push rbp; mov rbp, rsp}: the interpreter pushes the return address, and builds
   * a frame.
   */
  private static final long BUILD_FRAME = 0xec8b48_55_50L;

  private static final int SIGRETURN_MOVE_BYTES = 7;
  private static final int EPILOGUE_INSTRUCTIONS = 8;
  private static final int MAX_CALL_LENGTH = 7;
  private static final int DIRECT_CALL_LENGTH = 5;

  private final Code memory;
  private final Instruction instruction;

  X86Patterns(Code memory) {
    this.memory = memory;
    instruction = new Instruction(memory);
  }

  @Override
  public boolean followsCall(long address) {
    for (int length = 2; length <= MAX_CALL_LENGTH; length++) {
      int first = memory.u8(address - length);
      if ((first == 0xe8 || first == 0xff)
          && instruction.decode(address - length) == address
          && instruction.isCall()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public long calleeBefore(long address) {
    return instruction.decode(address - DIRECT_CALL_LENGTH) == address && instruction.opcode == 0xe8
        ? address + instruction.immediate
        : 0;
  }

  @Override
  public boolean isSystemCall(long address) {
    return memory.unsigned(address, 2) == 0x050f;
  }

  @Override
  public boolean isNearReturn(long pc) {
    long at = pc;
    for (int count = 0; count < EPILOGUE_INSTRUCTIONS && at != 0; count++) {
      at = instruction.decode(at);
      if (instruction.opcode == 0xe9
          || instruction.opcode == 0xeb
          || instruction.isCall()
          || instruction.isExit()) {
        return instruction.opcode == 0xc3;
      }
    }
    return false;
  }

  @Override
  public boolean isInSignalReturn(long pc) {
    return isSignalReturn(pc) || isSignalReturn(pc - SIGRETURN_MOVE_BYTES);
  }

  @Override
  public boolean isSignalReturn(long address) {
    return memory.unsigned(address, 8) == SIGRETURN && memory.u8(address + 8) == 0x05;
  }

  @Override
  public FrameSetup findFrameSetup(long start, long end) {
    for (long at = start; at != 0 && at < end; at = instruction.decode(at)) {
      if (memory.unsigned(at, 5) == BUILD_FRAME) {
        return new FrameSetup(at + 1, at + 5, at + 7);
      }
    }
    return FrameSetup.NONE;
  }

  @Override
  public long[] findExits(long start, long end) {
    LongStream.Builder ranges = LongStream.builder();
    long dropped = 0;
    for (long at = start; at != 0 && at < end; ) {
      at = instruction.decode(at);
      if (dropped == 0 && instruction.isLeave()) {
        dropped = at;
      } else if (dropped != 0 && instruction.isExit()) {
        ranges.add(dropped).add(at);
        dropped = 0;
      }
    }
    return ranges.build().toArray();
  }
}
