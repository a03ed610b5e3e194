package io.stackweave.otel.internal.transport;

import io.opentelemetry.exporter.sender.okhttp.internal.OkHttpGrpcSender;
import io.opentelemetry.exporter.sender.okhttp.internal.OkHttpHttpSender;
import io.opentelemetry.sdk.common.export.Compressor;
import io.opentelemetry.sdk.common.export.GrpcSender;
import io.opentelemetry.sdk.common.export.HttpSender;
import io.opentelemetry.sdk.common.export.MessageWriter;
import io.stackweave.otel.internal.config.Destination;
import io.stackweave.otel.internal.config.Protocol;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.zip.GZIPOutputStream;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** One of the SDK's senders, with its own retries off. It carries one request at a time. */
final class Connection {
  private static final long MAX_REPLY_BYTES = 256 << 10;

  private final ExecutorService executor = Executors.newSingleThreadExecutor(this::newThread);
  private final Replies replies;
  private final Consumer<MessageWriter> send;
  private final Runnable shutdown;
  private volatile CompletableFuture<Outcome> pending = new CompletableFuture<>();
  private volatile @Nullable Response lastResponse;

  Connection(Destination to, Tls tls) {
    replies = new Replies(to);
    Compressor gzip = to.gzip() ? new Gzip() : null;
    Duration timeout = to.timeout();
    if (to.protocol() == Protocol.GRPC) {
      GrpcSender sender =
          new OkHttpGrpcSender(
              to.url().toString(),
              gzip,
              timeout,
              timeout,
              to.headers()::forSender,
              null,
              tls.context(),
              tls.trust(),
              executor,
              MAX_REPLY_BYTES,
              null);
      adjustClient(sender);
      send =
          body ->
              sender.send(
                  body, reply -> pending.complete(replies.grpc(response(), reply)), this::fail);
      shutdown = sender::shutdown;
    } else {
      HttpSender sender =
          new OkHttpHttpSender(
              to.url(),
              "application/x-protobuf",
              gzip,
              timeout,
              timeout,
              to.headers()::forSender,
              null,
              null,
              tls.context(),
              tls.trust(),
              executor,
              MAX_REPLY_BYTES,
              null);
      adjustClient(sender);
      send =
          body ->
              sender.send(
                  body,
                  reply -> pending.complete(replies.http(response(), reply.getResponseBody())),
                  this::fail);
      shutdown = sender::shutdown;
    }
  }

  /** Completes exceptionally if there is no reply. The connection is then of no further use. */
  CompletableFuture<Outcome> send(byte[] request) {
    CompletableFuture<Outcome> outcome = new CompletableFuture<>();
    pending = outcome;
    send.accept(new Body(request));
    return outcome;
  }

  void close() {
    shutdown.run();
    executor.shutdownNow();
  }

  private void fail(Throwable failure) {
    pending.completeExceptionally(failure);
  }

  private Response response() {
    return Objects.requireNonNull(lastResponse);
  }

  /**
   * The senders show no response headers, which hold Retry-After and RetryInfo, and they cut any
   * timeout to 10 s of silence. Their client is private, but in our own copy of a fixed version.
   */
  private void adjustClient(Object sender) {
    // It would log a stack trace for every cut reply. The courier reports failures, at a set rate.
    Logger.getLogger(sender.getClass().getName()).setLevel(Level.OFF);
    try {
      Field field = sender.getClass().getDeclaredField("client");
      field.setAccessible(true);
      field.set(
          sender,
          ((OkHttpClient) field.get(sender))
              .newBuilder()
              .addNetworkInterceptor(this::intercept)
              .readTimeout(Duration.ZERO)
              .writeTimeout(Duration.ZERO)
              .build());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The OpenTelemetry sender is not the version that was built in", e);
    }
  }

  /**
   * Keeps the real response for us, and shows OkHttp a plain one. It would otherwise repeat a
   * request after a 408, and follow a redirect with our headers to another host.
   */
  private Response intercept(Interceptor.Chain chain) throws IOException {
    Response response = chain.proceed(chain.request());
    lastResponse = response;
    return response.newBuilder().code(200).build();
  }

  private Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "stackweave-export-io");
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler((unused, failure) -> fail(failure));
    return thread;
  }

  private static final class Body implements MessageWriter {
    private final byte[] bytes;

    Body(byte[] bytes) {
      this.bytes = bytes;
    }

    @Override
    public void writeMessage(OutputStream out) throws IOException {
      out.write(bytes);
    }

    @Override
    public int getContentLength() {
      return bytes.length;
    }
  }

  private static final class Gzip implements Compressor {
    @Override
    public String getEncoding() {
      return "gzip";
    }

    @Override
    public OutputStream compress(OutputStream out) throws IOException {
      return new GZIPOutputStream(out, 8192);
    }
  }
}
