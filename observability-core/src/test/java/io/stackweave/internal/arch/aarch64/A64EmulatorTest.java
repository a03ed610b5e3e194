package io.stackweave.internal.arch.aarch64;

import static io.stackweave.internal.arch.aarch64.A64Architecture.FP;
import static io.stackweave.internal.arch.aarch64.A64Architecture.LINK;
import static io.stackweave.internal.arch.aarch64.A64Architecture.SP;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.Code;
import io.stackweave.internal.arch.Emulator;
import io.stackweave.internal.arch.FrameSetup;
import io.stackweave.internal.arch.Guide;
import io.stackweave.internal.arch.Registers;
import io.stackweave.internal.arch.StackCopy;
import io.stackweave.internal.arch.UnwindRule;
import io.stackweave.testing.Command;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An emulated processor takes signals only between blocks, so each instruction is tried here. */
class A64EmulatorTest {
  private static final Architecture A64 = new A64Architecture();
  private static final long CODE = 64;
  private static final long STACK = 0x7000_0000;
  private static final long CALLER = 0xCA10;
  private static final long SIGNED_CALLER = 0x007b_0000_0000_0000L | CALLER;
  private static final long STALE = 0x57A0;
  private static final String RET = " d65f03c0";

  /**
   * paciasp; mov x12, 4112; sub sp, sp, x12; stp x29, x30, [sp]; mov x29, sp; top: bl; cbnz x0,
   * top; mov x8, -32; sub sp, sp, 32; st1 {4 vectors}, [sp], x8; add sp, sp, 32; ld1 {4 vectors},
   * [sp], 32; str q0, [sp, -16]!; ldr q0, [sp], 16; ldp x29, x30, [sp]; mov x12, 4112; add sp, sp,
   * x12; autiasp; ret
   */
  private static final String FUNCTION =
      "d503233f d282020c cb2c63ff a9007bfd 910003fd 94000000 b5ffffe0 928003e8 d10083ff 0c882fe0"
          + " 910083ff 0cdf2fe0 3c9f0fe0 3cc107e0 a9407bfd d282020c 8b2c63ff d50323bf"
          + RET;

  private static final int[] DEPTHS = {
    0, 0, 0, 4112, 4112, 4112, 4112, 4112, 4112, 4144, 4176, 4144, 4112, 4128, 4112, 4112, 4112, 0,
    0
  };

  @Test
  void everyInstructionOfAFunctionLeadsToItsCaller() {
    for (int index = 0; index < DEPTHS.length; index++) {
      boolean saved = index > 3 && index <= 14;
      Registers registers =
          at(CODE + 4L * index, STACK - DEPTHS[index], saved ? STALE : SIGNED_CALLER);
      registers.set(8, -32);
      registers.set(12, 4112);
      StackCopy stack = new Words(at -> saved && at == STACK - 4112 + 8 ? SIGNED_CALLER : STALE);

      assertThat(A64.emulator(code(FUNCTION)).unwind(registers, stack, anywhere())).isTrue();

      assertThat(List.of(registers.pc(), registers.sp()))
          .as("at %d", index)
          .containsExactly(CALLER, STACK);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1000001e | adr x30, .              | false
          aa0103fe | mov x30, x1             | false
          2a0103fe | mov w30, w1             | false
          f862683e | ldr x30, [x1, x2]       | false
          29407841 | ldp w1, w30, [x2]       | false
          c85ffc3e | ldaxr x30, [x1]         | false
          f821005e | ldadd x1, x30, [x2]     | false
          c8be7c41 | cas x30, x1, [x2]       | false
          9e66001e | fmov x30, d0            | false
          4e083c1e | mov x30, v0.d[0]        | false
          9a82003e | csel x30, x1, x2, eq    | false
          d53bd05e | mrs x30, tpidr_el0      | false
          d63f0020 | blr x1                  | false
          f10007df | cmp x30, 1              | true
          f900003e | str x30, [x1]           | true
          9e67003e | fmov d30, x1            | true
          fd40003e | ldr d30, [x1]           | true
          f280003f | movk xzr, 1             | true
          """)
  void theLinkRegisterCountsOnlyUntilItIsWritten(String instruction, String text, boolean kept) {
    Guide guide = new Span(CODE, CODE + 8, address -> address == CALLER);
    assertThat(
            A64.emulator(code(instruction + RET))
                .unwind(at(CODE, STACK, CALLER), new Words(at -> 0), guide))
        .as(text)
        .isEqualTo(kept);
  }

  /** The tables are GCC's own account of each instruction. */
  @Test
  void runningAheadAgreesWithTheUnwindTablesOfLibc() throws IOException {
    Path libc =
        Path.of(
            Command.of(Oracles.program("aarch64-linux-gnu-gcc"), "-print-file-name=libc.so.6")
                .run()
                .strip());
    Emulator emulator = A64.emulator(code(Files.readAllBytes(libc)));
    Map<Outcome, Integer> counts = new EnumMap<>(Outcome.class);
    for (String table :
        Command.of("readelf", "--debug-dump=frames-interp,no-follow-links", libc)
            .run()
            .split("\n\n", -1)) {
      Matcher range = Pattern.compile("pc=(\\p{XDigit}+)\\.\\.(\\p{XDigit}+)").matcher(table);
      List<List<String>> rows =
          table.lines().skip(1).map(row -> List.of(row.strip().split(" +"))).toList();
      if (!range.find() || rows.isEmpty() || !rows.get(0).contains("ra")) {
        continue;
      }
      Guide guide =
          new Span(
              Long.parseLong(range.group(1), 16),
              Long.parseLong(range.group(2), 16),
              address -> true);
      for (List<String> row : rows) {
        if (row.size() == rows.get(0).size() && row.get(1).startsWith("sp+")) {
          boolean found =
              emulator.unwind(
                  at(Long.parseLong(row.get(0), 16), STACK, CALLER), new Words(at -> STALE), guide);
          UnwindRule rule = found && emulator.returned() ? emulator.rule() : null;
          counts.merge(
              compare(rule, row.get(1), row.get(rows.get(0).indexOf("ra"))), 1, Integer::sum);
        }
      }
    }
    System.out.println(counts);
    int same = counts.get(Outcome.SAME);
    assertThat(same).isGreaterThan(10_000).isGreaterThan(4 * counts.get(Outcome.NO_RULE));
    // Without tables, a call that never returns cannot be told, and leads on into another block.
    assertThat(counts.getOrDefault(Outcome.OTHER, 0)).isLessThan(same / 500);
  }

  private enum Outcome {
    NO_RULE,
    SAME,
    OTHER
  }

  /** A return address that has been saved may well be in the link register too. */
  private static Outcome compare(UnwindRule rule, String cfa, String returnAddress) {
    if (rule == null || rule.base() != SP) {
      return Outcome.NO_RULE;
    }
    return cfa.equals("sp+" + rule.offset())
            && (rule.returnSlot() == 0 || returnAddress.equals("c" + rule.returnSlot()))
        ? Outcome.SAME
        : Outcome.OTHER;
  }

  /**
   * stp x29, x30, [sp, 80]; add x29, sp, 80; nop; stp xzr, x19, [sp, 64]; enter; leave; leave; ret
   */
  @Test
  void theInterpretersFramesAreFound() {
    String leave = " 910003bf a8c17bfd";
    A64Patterns patterns =
        new A64Patterns(
            code("a9057bfd 910143fd d503201f a9044fff a9bf7bfd 910003fd" + leave + leave + RET));

    assertThat(patterns.findFrameSetup(CODE, CODE + 44))
        .isEqualTo(new FrameSetup(CODE, CODE + 8, CODE + 16));
    assertThat(patterns.findInnerFrames(CODE, CODE + 44)).containsExactly(CODE + 24, CODE + 32);
    assertThat(patterns.findExits(CODE, CODE + 44)).containsExactly(CODE + 36, CODE + 44);
  }

  @ParameterizedTest
  @CsvSource({
    "927ced1f, -16",
    "b24003e8, 1",
    "320003e8, 1",
    "b200f3e8, 0x5555555555555555",
    "927df11f, -8"
  })
  void theConstantsOfLogicalInstructionsAreDecoded(String instruction, long expected) {
    assertThat(Instruction.bitMask(Integer.parseUnsignedInt(instruction, 16))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "0xffff80001000, 0x7bffff80001000",
    "0x7fff80001000, 0x7bffff80001000",
    "0x7f80001000, 0x7b12ff80001000"
  })
  void aSignatureTakesAllBitsThatAddressesLeave(long address, long signed) {
    assertThat(A64.withCodeUpTo(() -> address).registers().codeAddress(signed)).isEqualTo(address);
  }

  /** enter; adr x8, end; sub x8, x8, w9, uxtw 3; mov w9, 31; br x8; nop; end: leave; ret */
  @Test
  void aJumpIntoAnUnrolledLoopDoesNotLeaveTheFrame() {
    Code routine =
        code(
            "a9bf7bfd 910003fd 100000a8 cb294d08 320013e9 d61f0100 d503201f 910003bf a8c17bfd"
                + RET);
    Registers registers = at(CODE + 8, STACK - 16, CALLER);

    assertThat(A64.emulator(routine).unwind(registers, new Words(at -> CALLER), anywhere()))
        .isTrue();
    assertThat(registers.sp()).isEqualTo(STACK);
  }

  /** sxtw x0, w0; str x0, [x3]; b end; nop; end: ret */
  @Test
  void aReturnIsSeenBeyondAJump() {
    assertThat(
            new A64Patterns(code("93407c00 f9000060 14000002 d503201f" + RET)).isNearReturn(CODE))
        .isTrue();
    assertThat(new A64Patterns(code("93407c00 94000002 d503201f" + RET)).isNearReturn(CODE))
        .isFalse();
  }

  private static Registers at(long pc, long sp, long link) {
    Registers registers = new Registers(A64.registers());
    registers.moveTo(pc, sp, 0);
    registers.set(FP, sp);
    registers.set(LINK, link);
    return registers;
  }

  private static Guide anywhere() {
    return new Span(CODE, CODE + 256, address -> address == CALLER || address == STALE);
  }

  private static Code code(String words) {
    ByteBuffer bytes = ByteBuffer.allocate(512).order(ByteOrder.LITTLE_ENDIAN).position((int) CODE);
    for (String word : words.split(" ", -1)) {
      bytes.putInt(Integer.parseUnsignedInt(word, 16));
    }
    return code(bytes.array());
  }

  private static Code code(byte[] image) {
    ByteBuffer bytes = ByteBuffer.wrap(image).order(ByteOrder.LITTLE_ENDIAN);
    return new Code() {
      @Override
      public int u8(long address) {
        return (int) unsigned(address, 1);
      }

      @Override
      public long unsigned(long address, int size) {
        return bytes.getLong((int) address) & (-1L >>> (64 - 8 * size));
      }
    };
  }

  private record Words(LongUnaryOperator words) implements StackCopy {
    @Override
    public boolean holds(long address) {
      return Math.abs(address - STACK) < 1 << 20;
    }

    @Override
    public long word(long address) {
      return words.applyAsLong(address);
    }
  }

  private record Span(long start, long end, LongPredicate returnAddresses) implements Guide {
    @Override
    public boolean contains(long pc) {
      return pc >= start && pc < end;
    }

    @Override
    public boolean leavesByRegister() {
      return false;
    }

    @Override
    public boolean isReturnAddress(long address) {
      return returnAddresses.test(address);
    }
  }
}
