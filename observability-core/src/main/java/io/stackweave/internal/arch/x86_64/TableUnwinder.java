package io.stackweave.internal.arch.x86_64;

import io.stackweave.internal.probe.LibUnwind;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.SampleRecord;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Unwinds native code by its tables, through libunwind. */
public final class TableUnwinder {
  /**
   * Made-up register i is (i + 2) times this, far enough apart to tell which one a result came
   * from.
   */
  private static final long SPACING = 1L << 57;

  private static final int MAX_FRAME = 1 << 30;

  private final LibUnwind libunwind;
  private final long[] scratch = new long[Registers.COUNT];

  public TableUnwinder(Memory memory) {
    libunwind = new LibUnwind(memory);
  }

  /**
   * What a module's table says of one pc.
   *
   * @param rule null unless the step is that simple; otherwise each sample needs {@link #step}
   */
  public record Entry(
      LibUnwind.Result result, long functionStart, long functionEnd, @Nullable UnwindRule rule) {}

  public void forget() {
    libunwind.forget();
  }

  /** Learns the rule at a pc, by one step over made-up registers. */
  public Entry describe(long unwindHeader, long pc, SampleRecord stack) {
    for (int register = 0; register < Registers.PC; register++) {
      scratch[register] = (register + 2) * SPACING;
    }
    scratch[Registers.PC] = pc;
    libunwind.setRegisters(scratch, -1);
    LibUnwind.Result result = libunwind.step(unwindHeader, stack);
    return new Entry(
        result,
        libunwind.functionStart(),
        libunwind.functionEnd(),
        result == LibUnwind.Result.STEPPED ? simpleRule() : null);
  }

  /** Steps over real registers, changing them only if it succeeds. */
  public LibUnwind.Result step(
      long unwindHeader, long pc, Registers registers, SampleRecord stack) {
    System.arraycopy(registers.values, 0, scratch, 0, Registers.COUNT);
    scratch[Registers.PC] = pc;
    libunwind.setRegisters(scratch, registers.known);
    LibUnwind.Result result = libunwind.step(unwindHeader, stack);
    if (result == LibUnwind.Result.STEPPED) {
      Arrays.setAll(registers.values, libunwind::register);
      registers.known = libunwind.knownRegisters();
    }
    return result;
  }

  /** The pc of a set of registers, as libunwind reads it; 0 if it cannot. */
  public long pc(Registers registers) {
    libunwind.setRegisters(registers.values, registers.known);
    return libunwind.pc();
  }

  private @Nullable UnwindRule simpleRule() {
    long cfa = libunwind.register(Registers.SP);
    long base = cfa / SPACING - 2;
    long offset = cfa % SPACING;
    long fp = slot(Registers.FP, cfa);
    long method = slot(Registers.METHOD, cfa);
    long bytecode = slot(Registers.BYTECODE, cfa);
    boolean simple =
        base >= 0
            && base < Registers.PC
            && offset < MAX_FRAME
            && slot(Registers.PC, cfa) == -8
            && isInFrame(fp)
            && isInFrame(method)
            && isInFrame(bytecode);
    return simple
        ? new UnwindRule((int) base, (int) offset, (int) fp, (int) method, (int) bytecode)
        : null;
  }

  private static boolean isInFrame(long slot) {
    return slot <= 0 && slot > -MAX_FRAME;
  }

  private long slot(int register, long cfa) {
    long savedAt = libunwind.savedAt(register);
    return savedAt == LibUnwind.UNCHANGED ? 0 : savedAt - cfa;
  }
}
