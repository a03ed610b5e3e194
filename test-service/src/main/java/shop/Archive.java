package shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/** Uses CPU and native memory in zstd, through JNI. */
final class Archive {
  private static final int MAX_LEAKED = 200;
  private static final byte[] REPORT =
      new Random(1)
          .ints(20_000, 0, 5000)
          .mapToObj(order -> "order " + order + ", amount " + order % 97)
          .collect(Collectors.joining("\n"))
          .getBytes(UTF_8);
  private static final List<ZstdCompressCtx> OPEN = new ArrayList<>();

  private Archive() {}

  static int compress(int level) {
    return Zstd.compress(REPORT, level).length;
  }

  /** Never closes its compressor, which keeps about 1 MB. */
  static synchronized int export() {
    if (OPEN.size() == MAX_LEAKED) {
      throw new IllegalStateException(MAX_LEAKED + " compressors have leaked; call /forget");
    }
    ZstdCompressCtx compressor = new ZstdCompressCtx();
    OPEN.add(compressor);
    return compressor.compress(REPORT).length;
  }

  static synchronized void forget() {
    OPEN.forEach(ZstdCompressCtx::close);
    OPEN.clear();
  }
}
