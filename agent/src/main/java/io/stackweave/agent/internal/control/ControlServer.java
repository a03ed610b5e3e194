package io.stackweave.agent.internal.control;

import io.stackweave.internal.host.room.Needs;
import io.stackweave.internal.host.room.ShortageException;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Answers the command line, on a socket that only the JVM's user and root can reach. */
public final class ControlServer implements AutoCloseable {
  private static final int MAX_SESSIONS = 16;
  private static final int LONGEST_REFUSAL = 2048;

  private final Supplier<Profiler> profilers;
  private final ByteBuffer reserve;
  private final Path socket;
  private final ServerSocketChannel server;
  private final AtomicInteger sessions = new AtomicInteger();

  private ControlServer(
      Supplier<Profiler> profilers, ByteBuffer reserve, ServerSocketChannel server, Path socket) {
    this.profilers = profilers;
    this.reserve = reserve;
    this.socket = socket;
    this.server = server;
  }

  /** Listens. The profiler is asked for at each request, and so need not be loaded before one. */
  public static ControlServer open(Supplier<Profiler> profilers, Consumer<String> problems)
      throws IOException {
    ByteBuffer reserve = ByteBuffer.allocateDirect(LONGEST_REFUSAL);
    ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    ControlServer control = null;
    try {
      Path socket = SocketFolders.create().resolve(SocketFolders.SOCKET);
      control = new ControlServer(profilers, reserve, server, socket);
      server.bind(UnixDomainSocketAddress.of(socket));
      daemon("stackweave-commands", control.listener(problems)).start();
      return control;
    } catch (IOException | OutOfMemoryError e) {
      server.close();
      if (control != null) {
        control.close();
      }
      throw e;
    }
  }

  /** False once a cleaner of {@code /tmp} has taken the socket away. */
  public boolean isReachable() {
    return server.isOpen() && Files.exists(socket);
  }

  /** It waits for no command. */
  @Override
  public void close() {
    try {
      server.close();
      Files.deleteIfExists(socket);
      Files.deleteIfExists(socket.getParent());
    } catch (IOException leftBehind) {
      // Harmless: the name is never used again.
    }
  }

  /** After a failure the command line finds no socket and attaches again, which opens another. */
  private Runnable listener(Consumer<String> problems) {
    return () -> {
      try {
        while (true) {
          admit(server.accept());
        }
      } catch (IOException | RuntimeException | Error e) {
        close();
        if (!(e instanceof ClosedChannelException)) {
          problems.accept("the command line's socket failed, and had to be opened again: " + e);
        }
      }
    };
  }

  private void admit(SocketChannel channel) {
    try {
      if (sessions.incrementAndGet() > MAX_SESSIONS) {
        throw new IllegalStateException(
            "The JVM is serving " + MAX_SESSIONS + " commands already; wait for one to end");
      }
      Needs.CAPTURE.refuseIfHeapIsFull();
      daemon("stackweave-command", () -> run(channel)).start();
    } catch (IllegalStateException | OutOfMemoryError noThread) {
      sessions.decrementAndGet();
      refuse(channel, noThread);
    }
  }

  private void run(SocketChannel channel) {
    try {
      Session.serve(channel, profilers);
      channel.close();
    } catch (IOException | RuntimeException | Error failure) {
      refuse(channel, failure);
    } finally {
      sessions.decrementAndGet();
    }
  }

  /** Never waits for the client, and takes no direct memory, whose lack may be what it reports. */
  private synchronized void refuse(SocketChannel channel, Throwable failure) {
    try (channel) {
      boolean error = failure instanceof Error;
      String message = failure.getMessage();
      channel.configureBlocking(false);
      channel.write(
          Reply.refusal(
              reserve,
              error
                  || failure instanceof UnavailableException
                  || failure instanceof ShortageException,
              error || message == null ? failure.toString() : message));
    } catch (IOException | OutOfMemoryError nobodyToTell) {
      // The client has left, or sees the connection close.
    }
  }

  private static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.setContextClassLoader(ControlServer.class.getClassLoader());
    return thread;
  }
}
