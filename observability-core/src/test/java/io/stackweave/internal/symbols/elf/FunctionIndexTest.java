package io.stackweave.internal.symbols.elf;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.symbols.bytes.Allowance;
import io.stackweave.internal.symbols.bytes.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FunctionIndexTest {
  private static final long ORIGIN = 0x400000;
  private static final int OBJECT = 1;
  private static final int FUNCTION = 2;

  @ParameterizedTest
  @CsvSource({"0, 1", "1, 1", "256, 40", "1024, 10000", "5000, 3000000", "300, 2147483647"})
  void findsNeighboursAsASortedSetDoes(int count, int span) {
    Random random = new Random(count);
    ByteBuffer table =
        ByteBuffer.allocate(count * SymbolTable.ENTRY_SIZE).order(ByteOrder.LITTLE_ENDIAN);
    TreeSet<Long> keys = new TreeSet<>();
    for (int symbol = 0; symbol < count; symbol++) {
      long distance = random.nextInt(20) == 0 ? -1 - random.nextInt(span) : random.nextInt(span);
      int type = random.nextInt(4) == 0 ? OBJECT : FUNCTION;
      int section = new int[] {0, 0xfff1, 1, 0x100, 0xff, 14}[random.nextInt(6)];
      table.putInt(0).put((byte) type).put((byte) 0).putShort((short) section);
      table.putLong(ORIGIN + distance).putLong(1);
      if (distance >= 0 && type == FUNCTION && section != 0 && section < 0xff00) {
        keys.add(distance << 32 | symbol);
      }
    }
    FunctionIndex index =
        new FunctionIndex(Bytes.of(table.array()), ORIGIN, new Allowance(8 << 20));

    TreeSet<Long> asked = new TreeSet<>(keys);
    random.ints(200, 0, span).forEach(distance -> asked.add(FunctionIndex.keyAfter(distance)));
    asked.add(FunctionIndex.keyAfter(Integer.MAX_VALUE));
    for (long key : asked) {
      assertThat(index.below(key))
          .isEqualTo(requireNonNullElse(keys.lower(key), FunctionIndex.NONE));
      assertThat(index.above(key))
          .isEqualTo(requireNonNullElse(keys.higher(key), FunctionIndex.NONE));
    }
  }
}
