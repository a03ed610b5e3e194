package io.stackweave.agent.internal.control;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Answers the command line, on a socket that only the JVM's user and root can reach. */
public final class ControlServer implements AutoCloseable {
  private static final int MAX_SESSIONS = 16;
  private static final long FAREWELL_NANOS = TimeUnit.SECONDS.toNanos(15);

  private final Path socket;
  private final ServerSocketChannel server;
  private final Map<Session, Thread> sessions = new ConcurrentHashMap<>();

  private ControlServer(Path socket, ServerSocketChannel server) {
    this.socket = socket;
    this.server = server;
  }

  public static ControlServer open() throws IOException {
    ControlServer control =
        new ControlServer(
            SocketFolders.create().resolve(SocketFolders.SOCKET),
            ServerSocketChannel.open(StandardProtocolFamily.UNIX));
    try {
      control.server.bind(UnixDomainSocketAddress.of(control.socket));
    } catch (IOException e) {
      control.close();
      throw e;
    }
    daemon("stackweave-commands", control::serve).start();
    return control;
  }

  /** False once a cleaner of {@code /tmp} has taken the socket away. */
  public boolean isReachable() {
    return server.isOpen() && Files.exists(socket);
  }

  /** Ends the profiles that the command line is waiting for, and hands it what they have. */
  @Override
  public void close() {
    stopListening();
    sessions.keySet().forEach(Session::finishEarly);
    long deadline = System.nanoTime() + FAREWELL_NANOS;
    try {
      for (Thread thread : sessions.values()) {
        TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void serve() {
    try {
      while (true) {
        admit(server.accept());
      }
    } catch (IOException | OutOfMemoryError closedOrExhausted) {
      // The command line then finds no socket and attaches again, which opens another.
      stopListening();
    }
  }

  private void admit(SocketChannel channel) throws IOException {
    if (sessions.size() >= MAX_SESSIONS) {
      channel.close();
      return;
    }
    Session session = new Session(channel);
    Thread thread =
        daemon(
            "stackweave-command",
            () -> {
              session.run();
              sessions.remove(session);
            });
    sessions.put(session, thread);
    thread.start();
  }

  private void stopListening() {
    try {
      server.close();
      Files.deleteIfExists(socket);
      Files.deleteIfExists(socket.getParent());
    } catch (IOException leftBehind) {
      // Harmless: the name is never used again.
    }
  }

  private static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    return thread;
  }
}
