package shop.office;

import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import shop.services.Budget;

/** Returns its direct buffers to a pool that it never takes one from. */
public final class Thumbnails {
  private static final Budget BUDGET = new Budget(3_000);
  private static final Queue<ByteBuffer> SPARE = new ConcurrentLinkedQueue<>();

  static {
    for (int i = 0; i < 500; i++) {
      scale();
    }
  }

  private Thumbnails() {}

  public static int scale() {
    if (BUDGET.allows()) {
      SPARE.add(ByteBuffer.allocateDirect(160 << 10));
    }
    return SPARE.size();
  }
}
