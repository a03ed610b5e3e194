package io.stackweave.otel.internal.transport;

import io.stackweave.otel.internal.config.Destination;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Makes single attempts, for one thread. After a failure to connect it starts afresh, and so reads
 * certificates that have been renewed meanwhile.
 */
public final class Transport implements AutoCloseable {
  private final Destination destination;
  private @Nullable Connection connection;

  public Transport(Destination destination) {
    this.destination = destination;
  }

  public Outcome send(byte[] request) throws InterruptedException {
    try {
      if (connection == null) {
        connection = new Connection(destination, Tls.load(destination));
      }
      return connection.send(request).get(destination.timeout().toMillis(), TimeUnit.MILLISECONDS);
    } catch (IOException badPemFile) {
      return Outcome.retry(String.valueOf(badPemFile.getMessage()), null);
    } catch (ExecutionException | TimeoutException e) {
      close();
      return new Replies(destination).noReply(Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  @Override
  public void close() {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }
}
