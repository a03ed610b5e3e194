package shop.office;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import shop.services.Partner;

/** Calls its partner on an event loop, with a client that blocks. */
public final class Badges {
  private static final EventLoopGroup LOOP =
      new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());

  private Badges() {}

  public static int issue() throws ExecutionException, InterruptedException {
    return LOOP.submit(Badges::check).get();
  }

  private static int check() throws IOException {
    Partner.url(40).openStream().close();
    return 1;
  }
}
