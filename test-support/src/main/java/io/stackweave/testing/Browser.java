package io.stackweave.testing;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A headless browser, used as a person would. It is costly to start, so tests share one. */
public final class Browser implements AutoCloseable {
  public static final String TAB = "\ue004";
  public static final String ENTER = "\ue007";
  public static final String ESCAPE = "\ue00c";
  public static final String LEFT = "\ue012";
  public static final String UP = "\ue013";
  public static final String RIGHT = "\ue014";
  public static final String DOWN = "\ue015";

  private static final String CONTROL = "\ue009";
  private static final Duration DEADLINE = Duration.ofMinutes(1);
  private static final Map<String, Object> PRESS = Map.of("type", "pointerDown", "button", 0);
  private static final Map<String, Object> RELEASE = Map.of("type", "pointerUp", "button", 0);

  private final BrowserKind kind;
  private final WebDriverSession session;
  private final Path downloads;
  private int complaintsTold;

  private Browser(BrowserKind kind, Path folder, boolean dark) {
    this.kind = kind;
    downloads = BrowserKind.downloads(folder);
    session = new WebDriverSession(kind, folder, dark);
    session.post("/timeouts", Map.of("script", DEADLINE.toMillis()));
    resize(1280, 800);
  }

  /** Starts a browser that keeps its profile in a folder. Skips the test if it is not installed. */
  public static Browser start(BrowserKind kind, Path folder) {
    return new Browser(kind, folder, false);
  }

  /** Likewise, on a system whose theme is dark. */
  public static Browser startDark(BrowserKind kind, Path folder) {
    return new Browser(kind, folder, true);
  }

  public void open(Path page) {
    open(page.toUri().toString());
  }

  public void open(String address) {
    session.post("/url", Map.of("url", address));
  }

  public String address() {
    return session.get("/url").getAsString();
  }

  public void back() {
    session.post("/back", Map.of());
  }

  public void forward() {
    session.post("/forward", Map.of());
  }

  public void reload() {
    session.post("/refresh", Map.of());
  }

  /** Gives the page this size, whatever the least size of a window is. */
  public void resize(int width, int height) {
    if (kind == BrowserKind.CHROMIUM) {
      Map<String, Object> size =
          Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false);
      session.post(
          "/goog/cdp/execute", Map.of("cmd", "Emulation.setDeviceMetricsOverride", "params", size));
    } else {
      Map<String, Object> size = Map.of("width", width, "height", height);
      session.bidi(
          "browsingContext.setViewport",
          Map.of("context", session.get("/window").getAsString(), "viewport", size));
    }
  }

  /** Evaluates an expression, or waits for a promise, after the next frame has been drawn. */
  public JsonElement evaluate(String expression, Object... arguments) {
    String script =
        "return new Promise(r => requestAnimationFrame(() => setTimeout(r))).then(() => ("
            + expression
            + "))";
    return session.post("/execute/sync", Map.of("script", script, "args", arguments));
  }

  /** Waits, for up to a minute, until an expression is true. */
  public void await(String condition, Object... arguments) {
    long deadline = System.nanoTime() + DEADLINE.toNanos();
    while (!holds(condition, deadline, arguments)) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("Never true: " + condition + "\nThe page says:\n" + text("body"));
      }
    }
  }

  /** The text of each element that a selector finds and that is not hidden or folded away. */
  public List<String> texts(String selector) {
    String expression =
        "[...document.querySelectorAll(arguments[0])]"
            + ".filter(found => found.checkVisibility()).map(found => found.textContent)";
    return evaluate(expression, selector).getAsJsonArray().asList().stream()
        .map(JsonElement::getAsString)
        .toList();
  }

  public String text(String selector) {
    return String.join("\n", texts(selector));
  }

  public void click(String selector) {
    session.post(element(selector) + "/click", Map.of());
  }

  /** Gives an element the focus, and presses keys. */
  public void press(String selector, String keys) {
    session.post(element(selector) + "/value", Map.of("text", keys));
  }

  /** Presses keys wherever the focus is. */
  public void press(String keys) {
    act(
        "key",
        keys.codePoints()
            .mapToObj(Character::toString)
            .flatMap(key -> Stream.of(down(key), up(key)))
            .toList());
  }

  /** Clicks a link that opens a tab, runs steps there, and comes back. */
  public void inTabOf(String link, Runnable steps) {
    JsonElement own = session.get("/window");
    click(link);
    List<JsonElement> tabs = List.of();
    for (long end = System.nanoTime() + 30_000_000_000L;
        tabs.size() < 2 && System.nanoTime() < end; ) {
      tabs = session.get("/window/handles").getAsJsonArray().asList();
    }
    JsonElement other = tabs.stream().filter(tab -> !tab.equals(own)).findFirst().orElseThrow();
    session.post("/window", Map.of("handle", other));
    try {
      steps.run();
    } finally {
      session.delete("/window");
      session.post("/window", Map.of("handle", own));
    }
  }

  /** Goes to another tab, runs steps while this one is hidden, and comes back. */
  public void whileHidden(Runnable steps) {
    String own = session.get("/window").getAsString();
    JsonElement other = session.post("/window/new", Map.of("type", "tab"));
    session.post("/window", Map.of("handle", other.getAsJsonObject().get("handle")));
    try {
      steps.run();
    } finally {
      session.delete("/window");
      session.post("/window", Map.of("handle", own));
    }
  }

  /**
   * Whether an element is wholly in the window, with nothing over its middle and no text cut off.
   */
  public boolean sees(String selector) {
    String expression =
        """
        (found => {
          const {left, top, right, bottom} = found?.getBoundingClientRect() ?? {};
          return Boolean(found?.checkVisibility()) && left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight + 1
            && found.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2))
            && found.scrollWidth <= (found.clientWidth || Infinity) + 1;
        })(document.querySelector(arguments[0]))
        """;
    return evaluate(expression, selector).getAsBoolean();
  }

  public void pressWithControl(String key) {
    act("key", List.of(down(CONTROL), down(key), up(key), up(CONTROL)));
  }

  /** Types over what is in a field: Control-A, Backspace, then the text. */
  public void type(String selector, String text) {
    press(selector, CONTROL + "a");
    press(selector, "\ue003" + text);
  }

  /** Moves the mouse to a point of the window. */
  public void pointAt(int x, int y, boolean click) {
    act("pointer", click ? List.of(move(x, y), PRESS, RELEASE) : List.of(move(x, y)));
  }

  /** Presses the mouse button where the pointer is, and holds it until {@link #mouseUp}. */
  public void mouseDown() {
    act("pointer", List.of(PRESS));
  }

  public void mouseUp() {
    act("pointer", List.of(RELEASE));
  }

  /** The folder that downloads go to. */
  public Path downloads() {
    return downloads;
  }

  public void drag(int fromX, int fromY, int toX, int toY) {
    Object halfway = move((fromX + toX) / 2, (fromY + toY) / 2);
    act("pointer", List.of(move(fromX, fromY), PRESS, halfway, move(toX, toY), RELEASE));
  }

  /** Saves what the window shows as a PNG file. */
  public void screenshot(Path file) throws IOException {
    evaluate("0");
    Files.write(file, Base64.getDecoder().decode(session.get("/screenshot").getAsString()));
  }

  /** What pages complained of since the last call: errors, and refusals by the content policy. */
  public List<String> console() {
    if (kind == BrowserKind.CHROMIUM) {
      JsonArray log = session.post("/se/log", Map.of("type", "browser")).getAsJsonArray();
      return log.asList().stream().map(String::valueOf).toList();
    }
    List<String> all =
        session
            .errorOutput()
            .lines()
            .filter(line -> line.matches("JavaScript error: (file|http):.*"))
            .toList();
    List<String> fresh = all.subList(complaintsTold, all.size());
    complaintsTold = all.size();
    return fresh;
  }

  @Override
  public void close() {
    session.close();
  }

  private static Map<String, Object> move(int x, int y) {
    return Map.of("type", "pointerMove", "x", x, "y", y, "duration", 0);
  }

  private static Map<String, String> down(String key) {
    return Map.of("type", "keyDown", "value", key);
  }

  private static Map<String, String> up(String key) {
    return Map.of("type", "keyUp", "value", key);
  }

  /**
   * A script fails, or gives null, if the page moves on to another while it runs, which is often
   * what is awaited.
   */
  private boolean holds(String condition, long deadline, Object... arguments) {
    try {
      JsonElement answer = evaluate("Boolean(" + condition + ")", arguments);
      return !answer.isJsonNull() && answer.getAsBoolean();
    } catch (AssertionError failure) {
      if (System.nanoTime() - deadline > 0) {
        throw failure;
      }
      return false;
    }
  }

  private void act(String device, List<?> actions) {
    Map<String, Object> source = Map.of("type", device, "id", device, "actions", actions);
    session.post("/actions", Map.of("actions", List.of(source)));
  }

  private String element(String selector) {
    JsonElement found =
        session.post("/element", Map.of("using", "css selector", "value", selector));
    return "/element/" + found.getAsJsonObject().asMap().values().iterator().next().getAsString();
  }
}
