package io.stackweave.agent.internal.control;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.function.Supplier;

/** Serves one request. */
final class Session {
  /** A channel copies each read and write whole into direct memory, which may be scarce. */
  private static final int PIECE = 4096;

  private final SocketChannel channel;

  Session(SocketChannel channel) {
    this.channel = channel;
  }

  void serve(Supplier<Profiler> profilers) throws IOException {
    DataInputStream in =
        new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel), PIECE));
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new Pieces(), PIECE));
    Request request = Request.read(in);
    Profiler profiler = profilers.get();
    if (request.kind() == Request.Kind.STATUS) {
      Reply.writeText(out, profiler.status());
      return;
    }
    profiler.requireAvailable();
    profiler.send(
        request.kind() == Request.Kind.DUMP
            ? profiler.snapshot(request.argument())
            : profile(profiler, request.argument(), in, out),
        out);
  }

  void finishEarly() {
    try {
      channel.shutdownInput();
    } catch (IOException alreadyOver) {
      // Then there is nothing to finish.
    }
  }

  /** The profile also ends if the client is killed, since that closes the connection. */
  private static long profile(
      Profiler profiler, String options, DataInputStream in, DataOutputStream out)
      throws IOException {
    long id = profiler.start(options);
    try {
      Reply.writeText(out, Long.toString(id));
      if (in.read() >= 0) {
        throw new IOException("Bytes after the request");
      }
    } finally {
      profiler.stop(id);
    }
    return id;
  }

  private final class Pieces extends OutputStream {
    @Override
    public void write(int oneByte) throws IOException {
      write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      for (int done = 0; done < length; ) {
        done +=
            channel.write(ByteBuffer.wrap(bytes, offset + done, Math.min(PIECE, length - done)));
      }
    }
  }
}
