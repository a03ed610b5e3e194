package io.stackweave.internal.arch.x86_64;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.arch.Emulator;
import io.stackweave.internal.arch.Guide;
import io.stackweave.internal.arch.Registers;
import io.stackweave.internal.arch.UnwindRule;
import io.stackweave.internal.target.SampleRecord;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EmulatorTest {
  private static final long CODE = 0x10_000;
  private static final long STACK = 0x7000;
  private static final long CALLER = 0xCA11;
  private static final long CALLERS_FP = 0xF00D;

  /**
   * push rbp; sub rsp, 32; top: dec eax; jnz top; push rax; call next; pop rax; add rsp, 32; pop
   * rbp; ret
   *
   * <p>The frame is full of return addresses that earlier calls left there.
   */
  private static final String FUNCTION =
      "55" + "4883ec20" + "ffc8" + "75fc" + "50" + "e800000000" + "58" + "4883c420" + "5d" + "c3";

  @ParameterizedTest
  @CsvSource({
    "0, 8, false",
    "1, 16, true",
    "5, 48, true",
    "7, 48, true",
    "10, 56, true",
    "15, 56, true",
    "16, 48, true",
    "20, 16, true",
    "21, 8, false"
  })
  void everyInstructionOfAFunctionLeadsToItsCaller(int offset, int frameBytes, boolean fpSaved) {
    ByteBuffer record =
        ByteBuffer.allocate(SampleRecord.STACK_AT + 64)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putLong(168, STACK)
            .putLong(176, 64);
    for (int at = 0; at < 64; at += 8) {
      record.putLong(SampleRecord.STACK_AT + at, at == frameBytes - 16 ? CALLERS_FP : CALLER);
    }
    SampleRecord stack = SampleRecord.of(record.array());
    Registers registers = new Registers(new X86Architecture().registers());
    registers.moveTo(CODE + offset, STACK, fpSaved ? 0xBAD : CALLERS_FP);
    Emulator emulator = new X86Architecture().emulator(InstructionTest.memory(FUNCTION));

    assertThat(emulator.unwind(registers, stack, new Whole())).isTrue();

    assertThat(List.of(registers.pc(), registers.sp(), registers.fp()))
        .containsExactly(CALLER, STACK + frameBytes, CALLERS_FP);
    assertThat(emulator.rule())
        .isEqualTo(new UnwindRule(X86Architecture.SP, frameBytes, -8, fpSaved ? -16 : 0, 0, 0));
  }

  /** push rbp; mov rbp, rsp; push rbx; then sub rsp, 24 or sub rsp, rax; then nop. */
  @ParameterizedTest
  @CsvSource({"554889e5534883ec1890, 9, 32", "554889e5534829c490, 8, -1"})
  void theFramePointerIsRecoveredOnlyWhereItIsFixed(String function, int offset, long expected) {
    SampleRecord empty = SampleRecord.of(new byte[SampleRecord.STACK_AT]);
    assertThat(
            new X86Architecture()
                .emulator(InstructionTest.memory(function + "cc"))
                .framePointerOffset(CODE, CODE + offset, empty, new Whole()))
        .isEqualTo(expected);
  }

  private static final class Whole implements Guide {
    @Override
    public boolean contains(long pc) {
      return pc >= CODE && pc < CODE + 64;
    }

    @Override
    public boolean leavesByRegister() {
      return false;
    }

    @Override
    public boolean isReturnAddress(long address) {
      return address == CALLER;
    }
  }
}
