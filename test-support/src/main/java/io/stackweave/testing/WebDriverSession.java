package io.stackweave.testing;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A browser's driver, and the WebDriver protocol that it speaks on the loopback. */
final class WebDriverSession implements AutoCloseable {
  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();
  private final Child driver;
  private String address;
  private @Nullable JsonElement socketAddress;

  WebDriverSession(BrowserKind kind, Path folder, boolean dark) {
    Map<String, Object> wanted = kind.capabilities(folder, dark);
    try {
      Files.createDirectories(BrowserKind.downloads(folder));
      driver = kind.driver(folder).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    try {
      address = "http://127.0.0.1:" + driver.awaitOutput(kind.portPattern).group(1) + "/session";
      JsonElement started = post("", Map.of("capabilities", Map.of("alwaysMatch", wanted)));
      address += "/" + started.getAsJsonObject().get("sessionId").getAsString();
      socketAddress = started.getAsJsonObject().getAsJsonObject("capabilities").get("webSocketUrl");
    } catch (RuntimeException | AssertionError e) {
      driver.close();
      throw e;
    }
  }

  JsonElement get(String path) {
    return send(HttpRequest.newBuilder(URI.create(address + path)));
  }

  JsonElement post(String path, Object body) {
    return send(
        HttpRequest.newBuilder(URI.create(address + path))
            .POST(HttpRequest.BodyPublishers.ofString(new Gson().toJson(body))));
  }

  void delete(String path) {
    send(HttpRequest.newBuilder(URI.create(address + path)).DELETE());
  }

  /** Sends a command of the newer protocol, WebDriver BiDi, and waits for its answer. */
  void bidi(String method, Map<String, Object> parameters) {
    CompletableFuture<String> answer = new CompletableFuture<>();
    WebSocket.Listener listener =
        new WebSocket.Listener() {
          @Override
          public CompletionStage<?> onText(WebSocket socket, CharSequence text, boolean last) {
            answer.complete(text.toString());
            return answer;
          }
        };
    URI uri = URI.create(Objects.requireNonNull(socketAddress).getAsString());
    WebSocket socket = http.newWebSocketBuilder().buildAsync(uri, listener).join();
    try {
      socket
          .sendText(
              new Gson().toJson(Map.of("id", 1, "method", method, "params", parameters)), true)
          .join();
      String text = answer.orTimeout(1, TimeUnit.MINUTES).join();
      if (!text.contains("\"success\"")) {
        throw new AssertionError(method + " answered " + text);
      }
    } finally {
      socket.abort();
    }
  }

  /** All that the driver and the browser have written to standard error. */
  String errorOutput() {
    return driver.err();
  }

  @Override
  public void close() {
    try (driver) {
      delete("");
    }
  }

  private JsonElement send(HttpRequest.Builder request) {
    try {
      HttpResponse<String> response =
          http.send(
              request.timeout(Duration.ofMinutes(3)).build(), HttpResponse.BodyHandlers.ofString());
      if (response.statusCode() != 200) {
        throw new AssertionError(response.uri() + " answered " + response.body());
      }
      return JsonParser.parseString(response.body()).getAsJsonObject().get("value");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError(e);
    }
  }
}
