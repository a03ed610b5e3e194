package io.stackweave.internal.arch;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * How Linux lays out a stopped thread's registers. A set is what ptrace and core files call
 * NT_PRSTATUS, and starts at its buffer's position.
 *
 * @param setBytes the size of a set
 * @param registerWords for each register of the {@link RegisterLayout}, its word in a set
 * @param callWords the words that hold a system call's number and its six arguments
 * @param signalInfoAt where the {@code siginfo_t} lies, from the sp that a handler returns with
 * @param signalWords for each register, the word above that sp that holds its interrupted value
 */
public record KernelLayout(
    int setBytes,
    List<Integer> registerWords,
    List<Integer> callWords,
    int signalInfoAt,
    List<Integer> signalWords) {
  /** Where a register lies in a set. */
  public int offsetOf(int register) {
    return Long.BYTES * registerWords.get(register);
  }

  /** The registers, in the order of the {@link RegisterLayout}. */
  public long[] registers(ByteBuffer set) {
    return pick(set, registerWords);
  }

  /** A system call's number and arguments. They mean something only if the pc is at a call. */
  public long[] call(ByteBuffer set) {
    return pick(set, callWords);
  }

  /**
   * Steps from a signal handler's return to the code that was interrupted. Returns false, and
   * changes nothing, if the stack does not reach.
   */
  public boolean leaveSignalFrame(Registers registers, StackCopy stack) {
    long frame = registers.sp();
    if (!stack.holds(savedAt(frame, registers.layout().pc()))) {
      return false;
    }
    registers.load(register -> stack.word(savedAt(frame, register)), -1);
    return true;
  }

  /** Where a signal's frame, given by the sp that its handler returns with, keeps a register. */
  public long savedAt(long frame, int register) {
    return frame + (long) Long.BYTES * signalWords.get(register);
  }

  private static long[] pick(ByteBuffer set, List<Integer> words) {
    ByteBuffer bytes = set.slice().order(ByteOrder.LITTLE_ENDIAN);
    return words.stream().mapToLong(word -> bytes.getLong(Long.BYTES * word)).toArray();
  }
}
