package shop;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.ArrayList;
import java.util.List;

/** Takes known amounts of native memory, as Netty's direct buffers. */
final class Uploads {
  private static final long MAX_BYTES = 128L << 20;
  private static final UnpooledByteBufAllocator BUFFERS = new UnpooledByteBufAllocator(true);
  private static final List<ByteBuf> KEPT = new ArrayList<>();

  private Uploads() {}

  static int scan(int kilobytes) {
    ByteBuf upload = receive("Uploads.scan", kilobytes);
    try {
      return upload.readableBytes();
    } finally {
      upload.release();
    }
  }

  /** Never releases its buffer. */
  static synchronized int keep(int kilobytes) {
    KEPT.add(receive("Uploads.keep", kilobytes));
    return KEPT.size();
  }

  static synchronized void forget() {
    KEPT.forEach(ByteBuf::release);
    KEPT.clear();
  }

  private static ByteBuf receive(String method, int kilobytes) {
    int bytes = Math.multiplyExact(kilobytes, 1024);
    if (BUFFERS.metric().usedDirectMemory() + bytes > MAX_BYTES) {
      throw new IllegalStateException("Uploads would take over 128 MB; call /forget");
    }
    ByteBuf upload = BUFFERS.directBuffer(bytes).writeZero(bytes);
    Truth.add(method, "nativeBytes", bytes);
    return upload;
  }
}
