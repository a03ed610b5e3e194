package io.stackweave.testing;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The service in test-service, in a child JVM on loopback. See docs/internals/test-service.md. */
public final class Shop implements AutoCloseable {
  private static final Duration DEADLINE = Duration.ofMinutes(3);
  private static final Path BUILT = Oracles.projectRoot().resolve("test-service/target");

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Child child;
  private final String address;

  /** Where the shop's classes come from. */
  public enum Packaging {
    CLASS_PATH,
    FAT_JAR,
    WAR
  }

  /** Requests in the background. Closing waits for the last, and throws if one has failed. */
  public interface Load extends AutoCloseable {
    @Override
    void close();
  }

  /** How to start a shop. Unless told otherwise, it has nothing of Stackweave in it. */
  public static final class Builder {
    private final Jdk jdk;
    private final Packaging packaging;
    private final List<Object> flags = new ArrayList<>();
    private final Map<String, Object> variables = new HashMap<>();
    private boolean starter;

    private Builder(Jdk jdk, Packaging packaging) {
      this.jdk = jdk;
      this.packaging = packaging;
    }

    public Builder withStarter() {
      starter = true;
      return this;
    }

    public Builder withAgent(String options) {
      Path jar = Oracles.projectRoot().resolve("agent/target/stackweave-agent.jar");
      return withFlags("-javaagent:" + jar + "=" + options);
    }

    public Builder withFlags(Object... jvmFlags) {
      flags.addAll(List.of(jvmFlags));
      return this;
    }

    public Builder withVariable(String name, Object value) {
      variables.put(name, value);
      return this;
    }

    /** Returns once it answers. Its temporary files and saved captures go into the folder. */
    public Shop start(Path folder) {
      if (!Files.exists(BUILT.resolve("shop.war"))) {
        throw new AssertionError("Build the shop: mvn -pl test-service -am package -DskipTests");
      }
      Command java =
          jdk.java("-Xmx256m", "-Dserver.port=0", "-Djava.rmi.server.hostname=127.0.0.1")
              .with("-Djava.io.tmpdir=" + folder, "-Dstackweave.output-dir=" + folder)
              .with(flags.toArray())
              .with(program().toArray());
      variables.forEach(java::env);
      return new Shop(java.start());
    }

    private List<Object> program() {
      return switch (packaging) {
        case CLASS_PATH ->
            List.of(
                "-cp",
                classPath("lib") + (starter ? ":" + BUILT.resolve("starter/*") : ""),
                "shop.ShopApplication");
        case FAT_JAR ->
            List.of("-jar", BUILT.resolve(starter ? "shop-boot-starter.jar" : "shop-boot.jar"));
        case WAR -> {
          List<Object> words = new ArrayList<>(List.of("-cp", classPath("tomcat")));
          words.addAll(List.of("shop.container.Container", BUILT.resolve("shop.war")));
          if (starter) {
            words.add(BUILT.resolve("starter"));
          }
          yield words;
        }
      };
    }

    private static String classPath(String libraries) {
      return BUILT.resolve("shop.jar") + ":" + BUILT.resolve(libraries + "/*");
    }
  }

  public static Builder on(Jdk jdk, Packaging packaging) {
    return new Builder(jdk, packaging);
  }

  private Shop(Child child) {
    this.child = child;
    try {
      address = "http://127.0.0.1:" + child.awaitOutput("open on port (\\d+)\\.").group(1);
      get("/truth");
    } catch (AssertionError | RuntimeException e) {
      child.close();
      throw e;
    }
  }

  public Child child() {
    return child;
  }

  public long pid() {
    return child.process().pid();
  }

  public String url(String path) {
    return address + path;
  }

  public String get(String path) {
    return new String(send("GET", path, ""), StandardCharsets.UTF_8);
  }

  /** Demands a status of success, and returns the answer's body. */
  public byte[] send(String method, String path, String json) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url(path)))
            .timeout(DEADLINE)
            .header("Content-Type", "application/json")
            .method(method, BodyPublishers.ofString(json))
            .build();
    try {
      HttpResponse<byte[]> answer = client.send(request, BodyHandlers.ofByteArray());
      if (answer.statusCode() / 100 != 2) {
        String body = new String(answer.body(), StandardCharsets.UTF_8);
        throw new AssertionError(
            path + " gave " + answer.statusCode() + ": " + body + "\n" + child.out() + child.err());
      }
      return answer.body();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError(e);
    }
  }

  /** Has each client ask for the paths in turn, so many times over, and waits for them all. */
  public void drive(int clients, int rounds, String... paths) {
    startClients(clients, round -> round < rounds, paths).join();
  }

  /** Has each client ask for the paths in turn until it is closed, or for three minutes. */
  public Load load(int clients, String... paths) {
    AtomicBoolean closed = new AtomicBoolean();
    long end = System.nanoTime() + DEADLINE.toNanos();
    CompletableFuture<Void> done =
        startClients(clients, round -> !closed.get() && System.nanoTime() < end, paths);
    return () -> {
      closed.set(true);
      done.join();
    };
  }

  /**
   * What the shop has counted since its start, as in {@code truth("Pricing.quote", "cpuNanos")}.
   */
  public long truth(String method, String quantity) {
    JsonObject totals =
        JsonParser.parseString(get("/truth")).getAsJsonObject().getAsJsonObject(method);
    if (totals == null) {
      return 0;
    }
    JsonElement total = totals.get(quantity);
    if (total == null) {
      throw new IllegalArgumentException(method + " counts only " + totals.keySet());
    }
    return total.getAsLong();
  }

  @Override
  public void close() {
    child.close();
  }

  private CompletableFuture<Void> startClients(int clients, IntPredicate goOn, String... paths) {
    Runnable visit =
        () -> {
          for (int round = 0; goOn.test(round); round++) {
            List.of(paths).forEach(this::get);
          }
        };
    return CompletableFuture.allOf(
        IntStream.range(0, clients)
            .mapToObj(i -> CompletableFuture.runAsync(visit, task -> new Thread(task).start()))
            .toArray(CompletableFuture<?>[]::new));
  }
}
