package io.stackweave.agent.internal.control;

import static io.stackweave.agent.internal.control.ChannelOutput.PIECE;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Serves one request. */
final class Session {
  /** A command that runs empties the socket far sooner, even on a crowded machine. */
  private static final long LONGEST_SILENCE = TimeUnit.SECONDS.toNanos(1);

  private final SocketChannel channel;
  private final ChannelOutput output;

  Session(SocketChannel channel) {
    this.channel = channel;
    output = new ChannelOutput(channel);
  }

  void serve(Supplier<Profiler> profilers) throws IOException {
    DataInputStream in =
        new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel), PIECE));
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(output, PIECE));
    Request request = Request.read(in);
    out.write(Reply.HEARD);
    out.flush();
    Profiler profiler = profilers.get();
    if (request.kind() == Request.Kind.STATUS) {
      Reply.writeText(out, profiler.status());
      return;
    }
    profiler.requireAvailable();
    if (request.kind() == Request.Kind.DUMP) {
      profiler.snapshot(request.argument()).finish(new CommandLink(in, out));
    } else if (request.kind() == Request.Kind.RECENT) {
      profiler.recent(request.argument()).finish(new CommandLink(in, out));
    } else {
      profile(profiler.start(request.argument()), in, out);
    }
  }

  void finishEarly() {
    try {
      channel.shutdownInput();
    } catch (IOException alreadyOver) {
      // Then there is nothing to finish.
    }
  }

  /** Whether the command has stopped reading, as when it is suspended. */
  boolean isUnheard() {
    return output.blockedNanos() > LONGEST_SILENCE;
  }

  /** The profile also ends if the client is killed, since that closes the connection. */
  private static void profile(Profiler.Started profile, DataInputStream in, DataOutputStream out)
      throws IOException {
    boolean asked = false;
    try {
      Reply.writeText(out, Long.toString(profile.id()));
      asked = in.read() == Request.FINISH;
    } finally {
      profile.finish(new CommandLink(asked ? in : null, out));
    }
  }
}
