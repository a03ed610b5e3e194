package io.stackweave.internal.arch.x86_64;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.target.Memory;
import io.stackweave.testing.Command;
import io.stackweave.testing.Oracles;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InstructionTest {
  private static final Pattern LINE = Pattern.compile("\\s*\\p{XDigit}+:\t([\\p{XDigit} ]+)\t(.*)");
  private static final long AT = 0x10_000;

  /** libc has hand-written code for every vector extension. */
  @Test
  void lengthsEqualObjdumps() {
    String libc =
        Command.of(Oracles.program("x86_64-linux-gnu-gcc"), "-print-file-name=libc.so.6")
            .run()
            .strip();
    Map<String, String> instructions = new HashMap<>();
    Command.of(
            Oracles.program("x86_64-linux-gnu-objdump"),
            "-d",
            "-j",
            ".text",
            "--insn-width=15",
            libc)
        .run()
        .lines()
        .map(LINE::matcher)
        .filter(Matcher::matches)
        .forEach(line -> instructions.put(line.group(1).replace(" ", ""), line.group(2)));
    // objdump joins a wait to the x87 instruction after it.
    instructions.keySet().removeIf(hex -> hex.startsWith("9b"));

    assertThat(instructions.size()).isGreaterThan(50_000);
    assertThat(
            instructions.entrySet().stream()
                .filter(
                    entry ->
                        new Instruction(memory(entry.getKey())).decode(AT)
                            != AT + entry.getKey().length() / 2)
                .limit(20))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "9090e800000000, true",
    "9090909041ffd2, true",
    "90ff1500000000, true",
    "9090909090ffe0, false",
    "9090e900000000, false",
    "90909090909090, false"
  })
  void onlyACallEndsAtAReturnAddress(String before, boolean expected) {
    assertThat(new X86Patterns(memory(before)).followsCall(AT + before.length() / 2))
        .isEqualTo(expected);
  }

  static Memory memory(String hex) {
    byte[] code = HexFormat.of().parseHex(hex);
    return new Memory(
        (address, into, offset, length) -> {
          System.arraycopy(Arrays.copyOf(code, length), 0, into, offset, length);
          return address == AT;
        });
  }
}
