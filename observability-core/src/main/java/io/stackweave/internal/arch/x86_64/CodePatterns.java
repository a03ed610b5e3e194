package io.stackweave.internal.arch.x86_64;

import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.stream.LongStream;

/** Recognises short runs of machine code. */
public final class CodePatterns {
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

  private final Memory memory;
  private final Instruction instruction;

  public CodePatterns(Memory memory) {
    this.memory = memory;
    instruction = new Instruction(memory);
  }

  /** Whether a call ends exactly at an address. */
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

  /** Whether a call of a function, by its address, ends exactly at an address. */
  public boolean followsCallTo(long address, long function) {
    try {
      return instruction.decode(address - DIRECT_CALL_LENGTH) == address
          && instruction.opcode == 0xe8
          && address + instruction.immediate == function;
    } catch (Unreadable notMapped) {
      return false;
    }
  }

  /** Whether a return comes within an epilogue's length. */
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

  /** Whether a pc is at either instruction of a signal handler's return. */
  public boolean isInSignalReturn(long pc) {
    return isSignalReturn(pc) || isSignalReturn(pc - SIGRETURN_MOVE_BYTES);
  }

  public boolean isSignalReturn(long address) {
    return memory.word(address) == SIGRETURN && memory.u8(address + 8) == 0x05;
  }

  /**
   * In one of the interpreter's method entries, the address of its push of fp; 0 if it builds no
   * frame.
   */
  public long findFramePush(long start, long end) {
    for (long at = start; at != 0 && at < end; at = instruction.decode(at)) {
      if (memory.unsigned(at, 5) == BUILD_FRAME) {
        return at + 1;
      }
    }
    return 0;
  }

  /** The ranges, as pairs of addresses, in which code has dropped its frame but not yet left. */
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
