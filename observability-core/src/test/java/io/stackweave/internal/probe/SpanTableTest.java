package io.stackweave.internal.probe;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SpanTableTest {
  private final ByteBuffer table = ByteBuffer.allocateDirect(RequestLog.END);
  private final LongBuffer words = table.order(ByteOrder.nativeOrder()).asLongBuffer();

  @Test
  void oneCopyFindsTheSlotThatAnotherTookAwayFromHome() throws Exception {
    try (URLClassLoader one = newLoader();
        URLClassLoader other = newLoader()) {
      Method first = connect(one);
      Method second = connect(other);
      first.invoke(null, 1, 1, 7);
      int home = slotsOfThisThread()[0];
      first.invoke(null, 0, 0, 0);
      words.put(home, Long.MAX_VALUE);

      first.invoke(null, 1, 1, 8);
      second.invoke(null, 1, 1, 9);
      assertThat(slotsOfThisThread()).hasSize(1);
      assertThat(words.get(slotsOfThisThread()[0] + SpanTable.SPAN)).isEqualTo(9);

      second.invoke(null, 0, 0, 0);
      assertThat(slotsOfThisThread()).isEmpty();
      assertThat(words.get(SpanTable.BYTES / Long.BYTES)).as("displaced threads").isZero();
    }
  }

  private int[] slotsOfThisThread() {
    return IntStream.range(0, SpanTable.BYTES / Long.BYTES / SpanTable.SLOT_WORDS)
        .map(slot -> slot * SpanTable.SLOT_WORDS)
        .filter(slot -> words.get(slot) == Thread.currentThread().getId())
        .toArray();
  }

  private static URLClassLoader newLoader() {
    URL classes = SpanTable.class.getProtectionDomain().getCodeSource().getLocation();
    return new URLClassLoader(new URL[] {classes}, ClassLoader.getPlatformClassLoader());
  }

  /** Returns that copy's {@code set}. */
  private Method connect(ClassLoader loader) throws ReflectiveOperationException {
    Class<?> copy = loader.loadClass(SpanTable.class.getName());
    Method connect = copy.getDeclaredMethod("connect", ByteBuffer.class);
    connect.setAccessible(true);
    connect.invoke(null, table);
    return copy.getMethod("set", long.class, long.class, long.class);
  }
}
