package io.stackweave.agent.internal.control;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/**
 * A socket as a stream. The JDK's own waits, on 17, while another thread reads, and has the channel
 * copy each write whole into direct memory, which may be scarce.
 */
final class ChannelOutput extends OutputStream {
  static final int PIECE = 4096;

  private final SocketChannel channel;

  ChannelOutput(SocketChannel channel) {
    this.channel = channel;
  }

  @Override
  public void write(int oneByte) throws IOException {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      done += channel.write(ByteBuffer.wrap(bytes, offset + done, Math.min(PIECE, length - done)));
    }
  }
}
