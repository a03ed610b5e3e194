package io.stackweave.agent.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.UndeclaredThrowableException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;

/**
 * Serves one request. It goes through the MBean, and so reaches whichever copy of Stackweave runs
 * in this JVM, such as the Spring Boot starter's.
 */
final class Session implements Runnable {
  private final SocketChannel channel;
  private final DataInputStream in;
  private final DataOutputStream out;

  Session(SocketChannel channel) {
    this.channel = channel;
    in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel)));
    out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel)));
  }

  @Override
  public void run() {
    try (channel) {
      try {
        Reply.write(out, answer(Request.read(in)));
      } catch (UndeclaredThrowableException unregistered) {
        Reply.refuse(
            out, "Stackweave was closed before it could answer: " + unregistered.getCause());
      } catch (RuntimeException | MalformedObjectNameException | Error failure) {
        String message = failure.getMessage();
        Reply.refuse(out, message == null || failure instanceof Error ? "" + failure : message);
      }
    } catch (IOException clientLeft) {
      // Nobody is left to tell.
    }
  }

  void finishEarly() {
    try {
      channel.shutdownInput();
    } catch (IOException alreadyOver) {
      // Then there is nothing to finish.
    }
  }

  private byte[] answer(Request request) throws IOException, MalformedObjectNameException {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    ObjectName name = new ObjectName(RemoteProfiler.NAME);
    if (!server.isRegistered(name)) {
      throw new IllegalStateException(name + " is not registered; restart the JVM with the agent");
    }
    RemoteProfiler profiler = JMX.newMBeanProxy(server, name, RemoteProfiler.class);
    if (request.kind() != Request.Kind.STATUS && !profiler.isAvailable()) {
      throw new IllegalStateException(profiler.getStatus());
    }
    return switch (request.kind()) {
      case STATUS -> profiler.getStatus().getBytes(UTF_8);
      case DUMP -> profiler.download(profiler.snapshot(request.argument()), request.format());
      case PROFILE -> profiler.download(profile(profiler, request.argument()), request.format());
    };
  }

  /** The profile also ends if the client is killed, since that closes the connection. */
  private long profile(RemoteProfiler profiler, String options) throws IOException {
    long id = profiler.start(options);
    try {
      Reply.write(out, Long.toString(id).getBytes(UTF_8));
      if (in.read() >= 0) {
        throw new IOException("Bytes after the request");
      }
    } finally {
      profiler.stop(id);
    }
    return id;
  }
}
