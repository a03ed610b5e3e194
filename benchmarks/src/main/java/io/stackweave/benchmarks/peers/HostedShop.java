package io.stackweave.benchmarks.peers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The test service inside this JVM, so that both profilers can take turns on it. */
final class HostedShop {
  /** What one customer asks for: the database, JSON, Netty and zstd. */
  static final List<String> VISIT =
      List.of("/order", "/catalog?items=200", "/stock?millis=0", "/archive");

  private static final Path BUILT = Path.of("test-service/target");

  private HostedShop() {}

  /** Starts the shop, and returns one visit to it. */
  static Workloads.Step start() throws IOException, ReflectiveOperationException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    ClassLoader loader = new URLClassLoader(jars(), ClassLoader.getPlatformClassLoader());
    Thread.currentThread().setContextClassLoader(loader);
    loader
        .loadClass("shop.ShopApplication")
        .getMethod("main", String[].class)
        .invoke(null, (Object) new String[] {"--server.port=" + port});
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    return () -> {
      for (String path : VISIT) {
        URI uri = URI.create("http://127.0.0.1:" + port + path);
        if (client.send(HttpRequest.newBuilder(uri).build(), BodyHandlers.discarding()).statusCode()
            != 200) {
          throw new IllegalStateException(uri + " failed");
        }
      }
    };
  }

  private static URL[] jars() throws IOException {
    List<URL> jars = new ArrayList<>(List.of(BUILT.resolve("shop.jar").toUri().toURL()));
    try (Stream<Path> libraries = Files.list(BUILT.resolve("lib"))) {
      for (Path library : libraries.toList()) {
        jars.add(library.toUri().toURL());
      }
    }
    return jars.toArray(URL[]::new);
  }
}
