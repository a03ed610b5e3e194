package io.stackweave.internal.arch;

/**
 * The numbers of the registers that a walk needs. Registers are numbered as instructions encode
 * them, with the pc last.
 *
 * @param link where a call puts its return address; {@link #NONE} if it pushes it
 * @param method holds the method as the interpreter enters it
 * @param bytecode holds the bytecode pointer in the interpreter
 * @param preserved a bit for each of fp, method and bytecode that a native callee must preserve
 * @param addressBits the bits of a return address that are not a signature
 */
public record RegisterLayout(
    int sp, int fp, int pc, int link, int method, int bytecode, long preserved, long addressBits) {
  public static final int NONE = -1;

  /** The most that any processor has. */
  public static final int MAX_COUNT = 33;

  public int count() {
    return pc + 1;
  }

  public boolean hasLink() {
    return link != NONE;
  }

  /** The address that a saved return address stands for. */
  public long codeAddress(long saved) {
    return saved & addressBits;
  }
}
