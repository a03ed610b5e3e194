package shop;

import static java.util.Objects.requireNonNull;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.FixedLengthFrameDecoder;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.stereotype.Component;

/** Waits for another service. Both ends of the connection are Netty's, on loopback. */
@Component
@SuppressWarnings("FutureReturnValueIgnored") // A failed write shows as a missing answer.
final class Warehouse implements AutoCloseable {
  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("warehouse", true), NioIoHandler.newFactory());
  private final Map<Integer, CompletableFuture<Integer>> asked = new ConcurrentHashMap<>();
  private final AtomicInteger ids = new AtomicInteger();
  private final Channel client;

  private interface Receiver {
    void receive(Channel from, int id, int millis);
  }

  Warehouse() throws InterruptedException {
    Channel server =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .childHandler(pipeline(this::answerLater))
            .bind(InetAddress.getLoopbackAddress(), 0)
            .sync()
            .channel();
    client =
        new Bootstrap()
            .group(loop)
            .channel(NioSocketChannel.class)
            .handler(
                pipeline((from, id, millis) -> requireNonNull(asked.remove(id)).complete(millis)))
            .connect(server.localAddress())
            .sync()
            .channel();
  }

  int ask(int millis) throws InterruptedException, ExecutionException {
    int id = ids.incrementAndGet();
    CompletableFuture<Integer> answer = new CompletableFuture<>();
    asked.put(id, answer);
    send(client, id, millis);
    return answer.get();
  }

  @Override
  public void close() {
    loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
  }

  private void answerLater(Channel to, int id, int millis) {
    loop.schedule(() -> send(to, id, millis), millis, TimeUnit.MILLISECONDS);
  }

  private static void send(Channel to, int id, int millis) {
    to.writeAndFlush(to.alloc().buffer().writeInt(id).writeInt(millis));
  }

  private static ChannelInitializer<Channel> pipeline(Receiver receiver) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        channel
            .pipeline()
            .addLast(new FixedLengthFrameDecoder(2 * Integer.BYTES))
            .addLast(
                new SimpleChannelInboundHandler<ByteBuf>() {
                  @Override
                  protected void channelRead0(ChannelHandlerContext context, ByteBuf message) {
                    receiver.receive(context.channel(), message.readInt(), message.readInt());
                  }
                });
      }
    };
  }
}
