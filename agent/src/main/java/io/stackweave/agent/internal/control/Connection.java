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

  public CompletableFuture<byte[]> ask(Request request) {
    try {
      request.write(new DataOutputStream(new BufferedOutputStream(new ChannelOutput(channel))));
    } catch (IOException hungUp) {
      // A JVM that has no room refuses without reading, and its reason is still there to read.
    }
    return nextReply();
  }

  public CompletableFuture<byte[]> nextReply() {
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

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
