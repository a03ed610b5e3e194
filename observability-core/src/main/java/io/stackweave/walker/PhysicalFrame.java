package io.stackweave.walker;

import java.util.List;

/**
 * A frame as it lies on the stack. It expands to one or more source frames. Not meant to be
 * implemented outside Stackweave.
 */
public interface PhysicalFrame {
  enum Kind {
    INTERPRETED,
    COMPILED,
    /** Compiled, and due to become interpreted when its callee returns. */
    DEOPTIMIZED,
    NATIVE,
    STUB,
    /** Where native code calls Java. */
    ENTRY,
    /** Stands for frames that could not be proved. Its registers may be 0. */
    GAP
  }

  Kind kind();

  /** The instruction that was about to run in the leaf; the return address in a caller. */
  long pc();

  long sp();

  /**
   * The frame pointer's register, which compiled code may use for anything; 0 if it is not known.
   */
  long fp();

  /** The JIT tier of compiled code, 1 to 4; otherwise 0. */
  int tier();

  /**
   * Innermost first: all but the last are inlined. Naming a native frame may read its module's
   * files.
   */
  List<SourceFrame> sourceFrames();

  /** A method, function, stub or gap, as a programmer knows it. */
  interface SourceFrame {
    /** As in the collapsed format, such as {@code java.lang.Thread.run}. */
    String name();

    /** Empty if unknown. */
    String file();

    /** 0 if unknown. */
    int line();

    /** The bytecode index; -1 if unknown. */
    int bci();
  }
}
