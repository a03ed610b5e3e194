package io.stackweave.internal.output.html;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import com.sun.security.auth.module.UnixSystem;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Headless Chromium, driven through chromedriver's WebDriver protocol on the loopback. */
final class Browser implements AutoCloseable {
  static final String ENTER = "\ue007";
  static final String ESCAPE = "\ue00c";
  static final String RIGHT = "\ue014";
  static final String DOWN = "\ue015";

  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();
  private final Child driver;
  private String address;

  Browser(Path profile) {
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
                "--window-size=1280,900",
                "--user-data-dir=" + profile));
    if (new UnixSystem().getUid() == 0) {
      flags.add("--no-sandbox"); // Chromium does not start as root without it.
    }
    Map<String, Object> wanted =
        Map.of(
            "goog:chromeOptions",
            Map.of("binary", Oracles.program("chromium").toString(), "args", flags),
            "goog:loggingPrefs",
            Map.of("browser", "ALL"));
    driver = Command.of(Oracles.program("chromedriver"), "--port=0").start();
    try {
      String port = driver.awaitOutput("successfully on port (\\d+)\\.").group(1);
      address = "http://127.0.0.1:" + port + "/session";
      JsonElement started = post("", Map.of("capabilities", Map.of("alwaysMatch", wanted)));
      address += "/" + started.getAsJsonObject().get("sessionId").getAsString();
    } catch (RuntimeException | AssertionError e) {
      driver.close();
      throw e;
    }
  }

  void open(Path page) {
    post("/url", Map.of("url", page.toUri().toString()));
  }

  /** Evaluates an expression in the page, after the next frame has been drawn. */
  JsonElement evaluate(String expression, Object... arguments) {
    String script =
        "return new Promise(requestAnimationFrame).then(() => new Promise(r => setTimeout(r)))"
            + ".then(() => ("
            + expression
            + "))";
    return post("/execute/sync", Map.of("script", script, "args", arguments));
  }

  /** The text of each element that a selector finds and that is not hidden or folded away. */
  List<String> texts(String selector) {
    String expression =
        "[...document.querySelectorAll(arguments[0])]"
            + ".filter(found => found.checkVisibility()).map(found => found.textContent)";
    return evaluate(expression, selector).getAsJsonArray().asList().stream()
        .map(JsonElement::getAsString)
        .toList();
  }

  String text(String selector) {
    return String.join("\n", texts(selector));
  }

  void click(String selector) {
    post(element(selector) + "/click", Map.of());
  }

  void press(String selector, String keys) {
    post(element(selector) + "/value", Map.of("text", keys));
  }

  /** Types over what is in a field: Control-A, Backspace, then the text. */
  void type(String selector, String text) {
    press(selector, "\ue009a\ue000\ue003" + text);
  }

  void pointAt(int x, int y, boolean click) {
    List<Object> actions = new ArrayList<>(List.of(Map.of("type", "pointerMove", "x", x, "y", y)));
    if (click) {
      actions.add(Map.of("type", "pointerDown", "button", 0));
      actions.add(Map.of("type", "pointerUp", "button", 0));
    }
    Map<String, Object> mouse = Map.of("type", "pointer", "id", "mouse", "actions", actions);
    post("/actions", Map.of("actions", List.of(mouse)));
  }

  /** What the console got since the last call: errors, and refusals by the content policy. */
  List<JsonElement> console() {
    return post("/se/log", Map.of("type", "browser")).getAsJsonArray().asList();
  }

  @Override
  public void close() {
    try (driver) {
      send(HttpRequest.newBuilder(URI.create(address)).DELETE());
    }
  }

  private String element(String selector) {
    JsonElement found = post("/element", Map.of("using", "css selector", "value", selector));
    return "/element/" + found.getAsJsonObject().asMap().values().iterator().next().getAsString();
  }

  private JsonElement post(String path, Object body) {
    return send(
        HttpRequest.newBuilder(URI.create(address + path))
            .POST(HttpRequest.BodyPublishers.ofString(new Gson().toJson(body))));
  }

  private JsonElement send(HttpRequest.Builder request) {
    try {
      HttpResponse<String> response =
          http.send(
              request.timeout(Duration.ofMinutes(2)).build(), HttpResponse.BodyHandlers.ofString());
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
