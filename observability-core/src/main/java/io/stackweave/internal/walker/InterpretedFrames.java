package io.stackweave.internal.walker;

import io.stackweave.internal.arch.Emulator;
import io.stackweave.internal.arch.FrameLayout;
import io.stackweave.internal.arch.Guide;
import io.stackweave.internal.arch.Registers;
import io.stackweave.internal.hotspot.code.Interpreter;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.Cursor.Arrival;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Place;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Steps over a frame of the template interpreter. */
final class InterpretedFrames {
  private static final Place INTERPRETER = Place.stub("interpreter");

  private final Cursor cursor;
  private final Interpreter interpreter;
  private final BytecodeSites sites;
  private final Emulator emulator;
  private final LongPredicate isReturnAddress;

  InterpretedFrames(
      Cursor cursor,
      Interpreter interpreter,
      BytecodeSites sites,
      Emulator emulator,
      LongPredicate isReturnAddress) {
    this.cursor = cursor;
    this.interpreter = interpreter;
    this.sites = sites;
    this.emulator = emulator;
    this.isReturnAddress = isReturnAddress;
  }

  @Nullable Gap step() {
    // A frame that has returned, and only lingers on the stack, is no longer marked as calling.
    if (cursor.arrival == Arrival.FROM_JAVA
        && cursor.walk.isDoubted()
        && cursor.sample.word(cursor.registers.fp() + FrameLayout.LAST_SP) == 0) {
      return Gap.CALLER_NOT_PROVED;
    }
    if (cursor.arrival == Arrival.FROM_JAVA || cursor.arrival == Arrival.ANCHORED) {
      return stepWhole(0, true);
    }
    Registers registers = cursor.registers;
    Interpreter.Codelet codelet = interpreter.codelet(registers.pc());
    if (codelet.isFrameless(registers.pc())) {
      return stepFrameless(codelet);
    }
    if (codelet.isInInnerFrame(registers.pc())) {
      registers.setFp(cursor.sample.word(registers.fp()));
    }
    boolean senderSaved = registers.pc() >= codelet.setup().senderSaved();
    if (codelet.setup().exists()
        && (!senderSaved || registers.sp() > registers.fp() + cursor.frames.fixedPart())) {
      return stepHalfBuilt(senderSaved);
    }
    // The frame's bytecode pointer is saved only for calls that may walk the stack. A register has
    // the live one.
    return stepWhole(registers.bytecode(), cursor.arrival == Arrival.INTERRUPTED);
  }

  private @Nullable Gap stepWhole(long liveBytecode, boolean savedWillDo) {
    SampleRecord stack = cursor.sample;
    long fp = cursor.registers.fp();
    if (fp + cursor.frames.fixedPart() < cursor.registers.sp() - 16
        || !stack.holds(fp + FrameLayout.RETURN_ADDRESS)
        || fp % 8 != 0) {
      return cursor.outOfStack();
    }
    long method = stack.word(fp + FrameLayout.METHOD);
    long saved = stack.word(fp + cursor.frames.bytecode());
    Gap gap =
        liveBytecode == 0 && savedWillDo
            ? sites.add(method, saved)
            : sites.addAtEither(method, liveBytecode, savedWillDo ? saved : 0);
    return gap != null ? gap : toCaller(fp, stack.word(fp + FrameLayout.SENDER_SP));
  }

  private @Nullable Gap stepHalfBuilt(boolean senderSaved) {
    Registers registers = cursor.registers;
    long fp = registers.fp();
    Gap gap = sites.addAtEither(registers.method(), 0, 0);
    return gap != null
        ? gap
        : toCaller(
            fp,
            senderSaved
                ? cursor.sample.word(fp + FrameLayout.SENDER_SP)
                : registers.get(cursor.frames.senderSpRegister()));
  }

  private @Nullable Gap toCaller(long fp, long senderSp) {
    if (senderSp <= fp && (senderSp == 0 || !cursor.frames.reservesOperands())) {
      return Gap.CALLER_NOT_PROVED;
    }
    cursor.registers.moveTo(
        cursor.sample.word(fp + FrameLayout.RETURN_ADDRESS),
        Math.max(senderSp, fp + FrameLayout.CALLER_SP),
        cursor.sample.word(fp));
    cursor.arrival = Arrival.FROM_JAVA;
    return null;
  }

  /** On the way into a method, on the way out of one, or in an intrinsic. */
  private @Nullable Gap stepFrameless(Interpreter.Codelet codelet) {
    Registers registers = cursor.registers;
    long pc = registers.pc();
    long senderSp = registers.get(cursor.frames.senderSpRegister());
    boolean entering = pc < codelet.setup().fpSet();
    if (!entering || sites.addAtEither(registers.method(), 0, 0) != null) {
      cursor.walk.add(INTERPRETER, registers);
    }
    cursor.walk.doubt();
    cursor.arrival =
        codelet.name().endsWith("handler") || codelet.name().endsWith("native calls")
            ? Arrival.FROM_LEAF
            : Arrival.FROM_JAVA;
    if (entering && pc > codelet.setup().start()) {
      registers.moveTo(
          cursor.layout.hasLink()
              ? registers.get(cursor.layout.link())
              : cursor.sample.word(registers.sp() + FrameLayout.RETURN_ADDRESS),
          Math.max(senderSp, registers.sp()),
          registers.fp());
      return null;
    }
    if (!emulator.unwind(registers, cursor.sample, new Frameless(codelet, isReturnAddress))) {
      return Gap.CALLER_NOT_PROVED;
    }
    if (!emulator.returned() && codelet.name().contains("entry point")) {
      registers.setSp(senderSp);
    }
    return null;
  }

  private record Frameless(Interpreter.Codelet codelet, LongPredicate returnAddresses)
      implements Guide {
    @Override
    public boolean contains(long pc) {
      return codelet.contains(pc);
    }

    @Override
    public boolean isFramelessAt(long pc) {
      return pc == codelet.setup().start();
    }

    @Override
    public boolean leavesByRegister() {
      return true;
    }

    @Override
    public boolean returnsByRegister() {
      return true;
    }

    @Override
    public boolean dispatchesExceptions() {
      return codelet.name().equals("exception handling");
    }

    @Override
    public boolean isReturnAddress(long address) {
      return returnAddresses.test(address);
    }
  }
}
