package io.stackweave.internal.symbols.debuginfod;

import io.stackweave.internal.background.Daemons;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** One request, on a thread of its own, since no socket timeout bounds a name lookup or a drip. */
final class Download {
  /** As elfutils has it, a server must send this much in each timeout. */
  private static final long LEAST_BYTES = 100 << 10;

  /** The file cannot be had from that server, though others may. */
  static final class Refused extends IOException {
    private static final long serialVersionUID = 1;

    Refused(String reason) {
      super(reason);
    }
  }

  private final URI address;
  private final Path draft;
  private final long mostBytes;
  private volatile long received;

  Download(URI address, Path draft, long mostBytes) {
    this.address = address;
    this.draft = draft;
    this.mostBytes = mostBytes;
  }

  /** Fills the draft, which must exist. False if the server has no such file. */
  boolean run(Duration timeout, Duration atMost) throws IOException {
    FutureTask<Boolean> task = new FutureTask<>(() -> transfer(atMost));
    long deadline = System.nanoTime() + atMost.toNanos();
    Daemons.create("stackweave-debuginfod", task).start();
    try {
      for (long before = 0; ; before = received) {
        try {
          long left = deadline - System.nanoTime();
          return task.get(Math.min(timeout.toNanos(), left), TimeUnit.NANOSECONDS);
        } catch (TimeoutException stillGoing) {
          if (System.nanoTime() - deadline >= 0) {
            throw new SocketTimeoutException("the time for downloads ran out");
          } else if (received - before < LEAST_BYTES) {
            throw new SocketTimeoutException(
                "it stalled for " + timeout.toSeconds() + " s (DEBUGINFOD_TIMEOUT)");
          }
        }
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the command was ended");
    } finally {
      task.cancel(true);
    }
  }

  private boolean transfer(Duration atMost) throws IOException {
    HttpURLConnection connection = (HttpURLConnection) address.toURL().openConnection();
    // These only end a thread that has been given up.
    connection.setConnectTimeout((int) atMost.toMillis() + 1000);
    connection.setReadTimeout(connection.getConnectTimeout());
    connection.setRequestProperty("Accept", "*/*");
    try {
      int status = connection.getResponseCode();
      if (status == HttpURLConnection.HTTP_NOT_FOUND) {
        return false;
      } else if (status != HttpURLConnection.HTTP_OK) {
        throw new Refused(status < 0 ? "its answer is not HTTP" : "it answered HTTP " + status);
      }
      long promised = connection.getContentLengthLong();
      requireRoomFor(promised);
      try (InputStream in = connection.getInputStream();
          OutputStream out = Files.newOutputStream(draft, StandardOpenOption.WRITE)) {
        copy(in, out);
      }
      if (received < promised) {
        throw new Refused("it sent " + received + " of " + promised + " bytes");
      }
      return true;
    } finally {
      connection.disconnect();
    }
  }

  private void copy(InputStream in, OutputStream out) throws IOException {
    byte[] chunk = new byte[64 << 10];
    long total = 0;
    for (int count; (count = in.read(chunk)) >= 0; ) {
      if (Thread.interrupted()) {
        throw new InterruptedIOException();
      }
      total += count;
      requireRoomFor(total);
      out.write(chunk, 0, count);
      received = total;
    }
  }

  private void requireRoomFor(long bytes) throws Refused {
    if (bytes > mostBytes) {
      throw new Refused(
          "it is over the limit of "
              + (mostBytes >> 20)
              + " MB. Add --all-lines, raise DEBUGINFOD_MAXSIZE, or make room for the cache");
    }
  }
}
