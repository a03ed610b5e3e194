package shop.office;

import java.util.ArrayList;
import java.util.List;
import shop.services.OffHeap;

/** Has freed all but every sixteenth of its blocks, so malloc can give none of their pages back. */
public final class Index {
  private static final long BLOCK_BYTES = 24 << 10;
  private static final List<Long> BLOCKS = new ArrayList<>();

  private Index() {}

  public static synchronized int search() throws Throwable {
    if (BLOCKS.isEmpty()) {
      rebuild();
    }
    return BLOCKS.size();
  }

  private static void rebuild() throws Throwable {
    long[] blocks = new long[16_000];
    for (int i = 0; i < blocks.length; i++) {
      blocks[i] = (long) OffHeap.ALLOCATE.invokeExact(BLOCK_BYTES);
      OffHeap.FILL.invokeExact(blocks[i], BLOCK_BYTES, (byte) 1);
    }
    for (int i = 0; i < blocks.length; i++) {
      if (i % 16 == 15) {
        BLOCKS.add(blocks[i]);
      } else {
        OffHeap.FREE.invokeExact(blocks[i]);
      }
    }
  }
}
