package io.stackweave.internal.walker;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.RegisterLayout;
import io.stackweave.internal.arch.Registers;
import io.stackweave.internal.arch.UnwindRule;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.UnwindTables;
import org.jspecify.annotations.Nullable;

/** Unwinds native code by its tables, through libunwind. */
final class TableUnwinder {
  /**
   * Made-up register i is (i + 2) times this, far enough apart to tell which one a result came
   * from.
   */
  private static final long SPACING = 1L << 57;

  private static final int MAX_FRAME = 1 << 30;

  private final UnwindTables libunwind;
  private final RegisterLayout layout;
  private final Registers scratch;

  TableUnwinder(UnwindTables libunwind, Architecture architecture) {
    this.libunwind = libunwind;
    layout = architecture.registers();
    scratch = new Registers(layout);
  }

  /**
   * What a module's table says of one pc.
   *
   * @param rule null unless the step is that simple; otherwise each sample needs {@link #step}
   */
  record Entry(
      UnwindTables.Result result,
      long functionStart,
      long functionEnd,
      @Nullable UnwindRule rule) {}

  void forget() {
    libunwind.forget();
  }

  /** Learns the rule at a pc, by one step over made-up registers. */
  Entry describe(long unwindHeader, long pc, SampleRecord stack) {
    scratch.load(register -> (register + 2) * SPACING, -1);
    scratch.setPc(pc);
    libunwind.setRegisters(scratch);
    UnwindTables.Result result = libunwind.step(unwindHeader, stack);
    return new Entry(
        result,
        libunwind.functionStart(),
        libunwind.functionEnd(),
        result == UnwindTables.Result.STEPPED ? simpleRule() : null);
  }

  /** Steps over real registers, changing them only if it succeeds. */
  UnwindTables.Result step(long unwindHeader, long pc, Registers registers, SampleRecord stack) {
    scratch.copyFrom(registers);
    scratch.setPc(pc);
    libunwind.setRegisters(scratch);
    UnwindTables.Result result = libunwind.step(unwindHeader, stack);
    if (result == UnwindTables.Result.STEPPED) {
      registers.load(libunwind::register, libunwind.knownRegisters());
      registers.setPc(registers.pc());
      if (layout.hasLink()) {
        registers.forget(layout.link());
      }
    }
    return result;
  }

  private @Nullable UnwindRule simpleRule() {
    long cfa = libunwind.register(layout.sp());
    long base = cfa / SPACING - 2;
    long offset = cfa % SPACING;
    long returnAddress = slot(layout.pc(), cfa);
    long fp = slot(layout.fp(), cfa);
    long method = slot(layout.method(), cfa);
    long bytecode = slot(layout.bytecode(), cfa);
    boolean simple =
        base >= 0
            && base < layout.pc()
            && offset < MAX_FRAME
            && isReturnSlot(returnAddress)
            && isInFrame(fp)
            && isInFrame(method)
            && isInFrame(bytecode);
    return simple
        ? new UnwindRule(
            (int) base, (int) offset, (int) returnAddress, (int) fp, (int) method, (int) bytecode)
        : null;
  }

  /** A few functions keep their return address in another register than the link register. */
  private boolean isReturnSlot(long slot) {
    if (!layout.hasLink()) {
      return slot == -8;
    }
    return slot == 0
        ? libunwind.register(layout.pc()) == (layout.link() + 2) * SPACING
        : isInFrame(slot);
  }

  private static boolean isInFrame(long slot) {
    return slot <= 0 && slot > -MAX_FRAME;
  }

  private long slot(int register, long cfa) {
    long savedAt = libunwind.savedAt(register);
    return savedAt == UnwindTables.UNCHANGED ? 0 : savedAt - cfa;
  }
}
