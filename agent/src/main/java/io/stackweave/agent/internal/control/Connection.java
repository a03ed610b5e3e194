package io.stackweave.agent.internal.control;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** The command line's end of the socket. */
public final class Connection implements AutoCloseable {
  private final long pid;
  private final SocketChannel channel;
  private final DataInputStream in;

  private Connection(long pid, SocketChannel channel) {
    this.pid = pid;
    this.channel = channel;
    in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel)));
  }

  /** Empty if no agent listens in that process. */
  public static Optional<Connection> to(LinuxProcess process) throws IOException {
    for (Path socket : SocketFolders.socketsOf(process)) {
      try {
        SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket));
        return Optional.of(new Connection(process.pid(), channel));
      } catch (SocketException notYetOrNoLonger) {
        // Try the next.
      }
    }
    return Optional.empty();
  }

  public CompletableFuture<Reply> ask(Request request) {
    try {
      request.write(new DataOutputStream(new BufferedOutputStream(new ChannelOutput(channel))));
    } catch (IOException hungUp) {
      // A JVM that has no room refuses without reading, and its reason is still there to read.
    }
    return nextReply();
  }

  public CompletableFuture<Reply> nextReply() {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return Reply.read(in);
          } catch (IOException e) {
            throw new CompletionException(
                new IOException("Process " + pid + " ended or hung up before it answered", e));
          }
        });
  }

  /** Asks for the running profile's result. */
  public void finishProfile() {
    try {
      new ChannelOutput(channel).write(Request.FINISH);
    } catch (IOException exiting) {
      // A JVM that is exiting no longer listens, and sends the result unasked.
    }
  }

  /** Returns the reply that follows. */
  public CompletableFuture<Reply> answer(NamingAnswer answer) {
    try {
      answer.write(new WireOutput(new ChannelOutput(channel)));
    } catch (IOException exiting) {
      // Likewise, with names of its own.
    }
    return nextReply();
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
