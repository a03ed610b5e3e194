package shop.office;

import com.github.luben.zstd.ZstdCompressCtx;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import java.util.stream.Collectors;
import shop.services.Budget;

/** Never closes its compressor, which keeps about 1 MB. */
public final class Backups {
  private static final Budget BUDGET = new Budget(600);
  private static final byte[] TABLE =
      new Random(1)
          .ints(30_000, 0, 5000)
          .mapToObj(Integer::toString)
          .collect(Collectors.joining(","))
          .getBytes(StandardCharsets.UTF_8);

  static {
    for (int i = 0; i < 80; i++) {
      pack();
    }
  }

  private Backups() {}

  public static int pack() {
    return BUDGET.allows() ? new ZstdCompressCtx().compress(TABLE).length : 0;
  }
}
