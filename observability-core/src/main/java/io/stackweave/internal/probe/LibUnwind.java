package io.stackweave.internal.probe;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.RegisterLayout;
import io.stackweave.internal.arch.Registers;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.UnwindTables;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Runs one step of libunwind, handing it the pages and stack words that it asks for. The fields are
 * those of {@code struct step}. For one thread at a time.
 */
public final class LibUnwind implements UnwindTables {
  private static final Result[] RESULTS = Result.values();
  private static final int REGISTER_COUNT = RegisterLayout.MAX_COUNT;
  private static final int PAGE = 4096;
  private static final int PAGE_COUNT = 128;
  private static final int MAX_WORDS = 32;
  private static final int MACHINE = 24;
  private static final int REGISTERS = MACHINE + 8;
  private static final int KNOWN = REGISTERS + 8 * REGISTER_COUNT;
  private static final int SAVED_AT = KNOWN + 8;
  private static final int FUNCTION_START = SAVED_AT + 8 * REGISTER_COUNT;
  private static final int FUNCTION_END = FUNCTION_START + 8;
  private static final int MISSING = FUNCTION_END + 8;
  private static final int WORD_COUNT = MISSING + 8;
  private static final int WORDS = WORD_COUNT + 8;
  private static final int PAGE_ADDRESSES = WORDS + 16 * MAX_WORDS;
  private static final int PAGES = PAGE_ADDRESSES + 8 * PAGE_COUNT;

  /**
   * Version 1, with a count of 4 bytes and a table of 4-byte offsets from the header: what every
   * linker writes.
   */
  private static final int USUAL_ENCODING = 0x3b03_0001;

  private final ByteBuffer step =
      ByteBuffer.allocateDirect(PAGES + PAGE * PAGE_COUNT).order(ByteOrder.nativeOrder());
  private final long address = Probe.addressOf(step);
  private final byte[] page = new byte[PAGE];
  private final Memory memory;
  private int nextPage;

  public LibUnwind(Memory memory, Architecture architecture) {
    this.memory = memory;
    step.putLong(MACHINE, architecture.elfMachine());
  }

  @Override
  public void forget() {
    step.put(PAGE_ADDRESSES, new byte[8 * PAGE_COUNT]);
  }

  @Override
  public void setRegisters(Registers registers) {
    for (int i = 0; i < registers.layout().count(); i++) {
      step.putLong(REGISTERS + 8 * i, registers.get(i));
    }
    step.putLong(KNOWN, registers.known());
  }

  /** The pc of the registers that were set, as libunwind reads it; 0 if it cannot. */
  public long pc() {
    return OwnCalls.unwindPc(address);
  }

  @Override
  public Result step(long unwindHeader, SampleRecord stack) {
    if (unwindHeader == 0 || (memory.i32(unwindHeader) & 0xffff_00ff) != USUAL_ENCODING) {
      step.putLong(FUNCTION_START, 0).putLong(FUNCTION_END, 0);
      return Result.NO_ENTRY;
    }
    step.putLong(0, unwindHeader)
        .putLong(8, unwindHeader + 12)
        .putLong(16, memory.unsigned(unwindHeader + 8, 4))
        .putLong(WORD_COUNT, 0);
    for (int attempt = 0; attempt < PAGE_COUNT; attempt++) {
      Result result = RESULTS[OwnCalls.unwindStep(address)];
      if (result != Result.NEEDS_MEMORY) {
        return result;
      }
      long missing = step.getLong(MISSING);
      // The live stack has moved on, so an address near the copy is never read from the process.
      boolean onStack =
          Math.abs(missing - stack.stackEnd()) < PAGE
              || stack.holds(missing)
              || stack.holds(missing + PAGE);
      if (!(onStack ? supplyWord(missing, stack) : supplyPage(missing & -PAGE))) {
        break;
      }
    }
    return Result.FAILED;
  }

  @Override
  public long register(int number) {
    return step.getLong(REGISTERS + 8 * number);
  }

  @Override
  public long knownRegisters() {
    return step.getLong(KNOWN);
  }

  @Override
  public long savedAt(int number) {
    return step.getLong(SAVED_AT + 8 * number);
  }

  @Override
  public long functionStart() {
    return step.getLong(FUNCTION_START);
  }

  @Override
  public long functionEnd() {
    return step.getLong(FUNCTION_END);
  }

  private boolean supplyWord(long at, SampleRecord stack) {
    int count = (int) step.getLong(WORD_COUNT);
    if (count == MAX_WORDS || !stack.holds(at)) {
      return false;
    }
    step.putLong(WORDS + 16 * count, at)
        .putLong(WORDS + 16 * count + 8, stack.word(at))
        .putLong(WORD_COUNT, count + 1L);
    return true;
  }

  private boolean supplyPage(long start) {
    if (!memory.process().read(start, page, 0, PAGE)) {
      return false;
    }
    step.put(PAGES + PAGE * nextPage, page).putLong(PAGE_ADDRESSES + 8 * nextPage, start);
    nextPage = (nextPage + 1) % PAGE_COUNT;
    return true;
  }
}
