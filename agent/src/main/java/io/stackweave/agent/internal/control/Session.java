package io.stackweave.agent.internal.control;

import static io.stackweave.agent.internal.control.ChannelOutput.PIECE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.CaptureOptions;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.function.Supplier;

/** Serves one request. */
final class Session {
  private static final byte[] NOTHING = {};

  private Session() {}

  static void serve(SocketChannel channel, Supplier<Profiler> profilers) throws IOException {
    DataInputStream in =
        new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel), PIECE));
    DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new ChannelOutput(channel), PIECE));
    Request request = Request.read(in);
    Reply.write(out, NOTHING);
    Reply.write(out, answer(request, profilers.get()));
  }

  private static byte[] answer(Request request, Profiler profiler) throws IOException {
    return switch (request.kind()) {
      case STATUS -> profiler.status().getBytes(UTF_8);
      case RECENT -> {
        profiler.requireAvailable();
        yield profiler.recent(CaptureOptions.parse(request.argument()));
      }
      case PROBE -> {
        profiler.requireAvailable();
        profiler.probe().serve(request.argument());
        yield NOTHING;
      }
    };
  }
}
