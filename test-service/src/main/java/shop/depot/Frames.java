package shop.depot;

import io.netty.buffer.PooledByteBufAllocator;
import shop.services.Budget;

/** Never releases its buffers to Netty's pool. It has done so for some time. */
public final class Frames {
  private static final int BYTES = 192 << 10;
  private static final Budget BUDGET = new Budget(2_600);

  static {
    for (int i = 0; i < 400; i++) {
      encode();
    }
  }

  private Frames() {}

  public static int encode() {
    return BUDGET.allows()
        ? PooledByteBufAllocator.DEFAULT.directBuffer(BYTES).writeZero(BYTES).readableBytes()
        : 0;
  }
}
