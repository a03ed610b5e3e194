package io.stackweave.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** A real OpenTelemetry Collector on loopback, with the configuration in examples/collector. */
public final class Collector implements AutoCloseable {
  private final Path program = Oracles.program("otelcol");
  private final int httpPort = freePort(20_000);
  private final int grpcPort = freePort(25_000);
  private final Path directory;
  private final List<String> settings = new ArrayList<>();
  private @Nullable Child child;

  /**
   * Sets one up, without starting it.
   *
   * @param overrides as for its {@code --set} option
   */
  public Collector(Path directory, String... overrides) {
    this.directory = directory;
    settings.add("receivers.otlp.protocols.http.endpoint=127.0.0.1:" + httpPort);
    settings.add("receivers.otlp.protocols.grpc.endpoint=127.0.0.1:" + grpcPort);
    for (String signal : List.of("profiles", "traces")) {
      String exporter = "exporters.file/" + signal;
      settings.add(exporter + ".path=" + directory.resolve(signal));
      settings.add(exporter + ".format=proto");
      // A rotated file is appended to and has no buffer, so SIGKILL loses nothing that was
      // accepted.
      settings.add(exporter + ".rotation.max_megabytes=1000");
    }
    settings.addAll(List.of(overrides));
  }

  public Collector start() {
    return start(Oracles.projectRoot().resolve("examples/collector/config.yaml"));
  }

  public Collector start(Path config) {
    Command command =
        Command.of(program, "--config", config, "--feature-gates=service.profilesSupport");
    settings.forEach(setting -> command.with("--set", setting));
    child = command.in(directory).start();
    child.awaitOutput("Everything is ready");
    return this;
  }

  /** The host and port for {@code grpc} or {@code http/protobuf}. */
  public String address(String protocol) {
    return "127.0.0.1:" + (protocol.equals("grpc") ? grpcPort : httpPort);
  }

  /** The ProfilesData messages that it has written so far, over all its runs. */
  public List<byte[]> profiles() {
    return messages("profiles");
  }

  /** The TracesData messages that it has written so far. */
  public List<byte[]> traces() {
    return messages("traces");
  }

  /** Ends it with SIGKILL. It can be started again, on the same ports. */
  @Override
  public void close() {
    if (child != null) {
      child.close();
      child = null;
    }
  }

  private List<byte[]> messages(String signal) {
    List<byte[]> messages = new ArrayList<>();
    if (!Files.exists(directory.resolve(signal))) {
      return messages;
    }
    try {
      ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(directory.resolve(signal)));
      while (file.remaining() >= 4 && file.getInt(file.position()) <= file.remaining() - 4) {
        byte[] message = new byte[file.getInt()];
        file.get(message);
        messages.add(message);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return messages;
  }

  /** Below the ports that the kernel gives to clients, so that it stays free through an outage. */
  private static int freePort(int from) {
    IOException failure = null;
    for (int attempt = 0; attempt < 100; attempt++) {
      int port = from + ThreadLocalRandom.current().nextInt(5_000);
      try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (IOException taken) {
        failure = taken;
      }
    }
    throw new IllegalStateException("No free port from " + from, failure);
  }
}
