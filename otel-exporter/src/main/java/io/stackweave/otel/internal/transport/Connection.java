package io.stackweave.otel.internal.transport;

import io.stackweave.otel.internal.config.Destination;
import io.stackweave.otel.internal.config.Protocol;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.ConnectionSpec;
import okhttp3.Dispatcher;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import okhttp3.internal.concurrent.TaskRunner;

/**
 * An HTTP client that carries one request at a time, and repeats none that was answered.
 *
 * <p>The SDK's senders do not serve here. They show no response header, which is where Retry-After
 * and RetryInfo are, and those on OkHttp follow a redirect with the user's credentials. The one on
 * the JDK's client has no gRPC, and on JDK 17 its threads can be neither named nor ended.
 */
final class Connection {
  private static final String STATUS = "stackweave-status";

  static {
    // Our own copy of OkHttp has one pool for its chores, whose threads would idle for a minute.
    ((TaskRunner.RealBackend) TaskRunner.INSTANCE.getBackend())
        .getExecutor()
        .setKeepAliveTime(100, TimeUnit.MILLISECONDS);
  }

  private final ExecutorService executor = Executors.newSingleThreadExecutor(this::newThread);
  private final Destination destination;
  private final OkHttpClient client;
  private volatile CompletableFuture<Outcome> pending = new CompletableFuture<>();

  Connection(Destination destination, Tls tls) {
    this.destination = destination;
    // The caller keeps the timeout. One of OkHttp's would start a thread that nothing can end.
    OkHttpClient.Builder builder =
        new OkHttpClient.Builder()
            .dispatcher(new Dispatcher(executor))
            .connectTimeout(destination.timeout())
            .readTimeout(Duration.ZERO)
            .writeTimeout(Duration.ZERO)
            .addNetworkInterceptor(Connection::hideStatus);
    if (tls.context() != null && tls.trust() != null) {
      builder.sslSocketFactory(tls.context().getSocketFactory(), tls.trust());
    } else {
      builder.connectionSpecs(List.of(ConnectionSpec.CLEARTEXT));
      if (destination.protocol() == Protocol.GRPC) {
        builder.protocols(List.of(okhttp3.Protocol.H2_PRIOR_KNOWLEDGE));
      }
    }
    client = builder.build();
  }

  /** Completes exceptionally if there is no reply. The connection is then of no further use. */
  CompletableFuture<Outcome> send(byte[] message) throws IOException {
    CompletableFuture<Outcome> outcome = new CompletableFuture<>();
    pending = outcome;
    Request request = Framing.request(destination, message);
    client
        .newCall(request)
        .enqueue(
            new Callback() {
              @Override
              public void onFailure(Call call, IOException failure) {
                outcome.completeExceptionally(failure);
              }

              @Override
              public void onResponse(Call call, Response response) {
                try (response) {
                  outcome.complete(new Replies(destination).read(withStatus(response)));
                } catch (IOException failure) {
                  outcome.completeExceptionally(failure);
                }
              }
            });
    return outcome;
  }

  void close() {
    client.dispatcher().cancelAll();
    // A call that is being cancelled still holds its socket, so this waits its turn behind it.
    executor.execute(client.connectionPool()::evictAll);
    executor.shutdown();
  }

  /**
   * Shows OkHttp a plain answer. It would otherwise repeat a request after a 408, and follow a
   * redirect with our headers to another host.
   */
  private static Response hideStatus(Interceptor.Chain chain) throws IOException {
    Response response = chain.proceed(chain.request());
    return response.newBuilder().header(STATUS, String.valueOf(response.code())).code(200).build();
  }

  private static Response withStatus(Response response) {
    return response.newBuilder().code(Integer.parseInt(response.header(STATUS, "200"))).build();
  }

  private Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "stackweave-export-io");
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler((unused, failure) -> pending.completeExceptionally(failure));
    return thread;
  }
}
