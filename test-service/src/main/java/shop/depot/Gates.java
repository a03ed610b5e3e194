package shop.depot;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import shop.services.Budget;
import shop.services.Partner;

/** Never closes its connections, which the partner has closed. */
public final class Gates {
  private static final Budget BUDGET = new Budget(3_000);
  private static final byte[] REQUEST =
      "GET /0 HTTP/1.1\r\nHost: gate\r\nConnection: close\r\n\r\n"
          .getBytes(StandardCharsets.US_ASCII);

  private Gates() {}

  public static int ping() throws IOException {
    if (!BUDGET.allows()) {
      return 0;
    }
    SocketChannel gate =
        SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), Partner.PORT));
    gate.write(ByteBuffer.wrap(REQUEST));
    return gate.read(ByteBuffer.allocate(256));
  }
}
