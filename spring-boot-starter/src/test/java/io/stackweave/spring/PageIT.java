package io.stackweave.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Browser;
import io.stackweave.testing.BrowserKind;
import io.stackweave.testing.Collector;
import io.stackweave.testing.Jdk;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** The actuator's page, used as an operator would during an incident. */
@ParameterizedClass(name = "{0} on Boot {1}, {2}")
@CsvSource({"CHROMIUM, 4, web", "FIREFOX, 3, webflux"})
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
record PageIT(BrowserKind kind, int boot, String webStack) {
  private static final String EXPOSED = "management.endpoints.web.exposure.include=stackweave";
  private static final String LONG_WALL = "{\"event\": \"wall\", \"duration\": \"10m\"}";
  private static final String RUNNING = "#captures li:has(.running:not([hidden]))";

  @TempDir static Path folder;
  private static Host host;
  private static Browser browser;

  @BeforeParameterizedClassInvocation
  static void start(BrowserKind kind, int boot, String webStack) throws Exception {
    browser = Browser.start(kind, folder.resolve(kind.name()));
    host = new Host(boot, webStack, false, Jdk.JDK17, folder);
    host.restart(EXPOSED, "stackweave.triggers.rules=http.client.requests max > 1s");
  }

  @AfterParameterizedClassInvocation
  static void end() {
    Stream.ofNullable(browser).forEach(Browser::close);
    Stream.ofNullable(host).forEach(Host::close);
    browser = null;
    host = null;
  }

  @BeforeEach
  void openTheList() {
    browser.open(host.address("stackweave"));
    awaitText("#health", "Ready");
  }

  @AfterEach
  void noScriptFailed() {
    // Refused and unanswered requests are logged too, and those are meant.
    assertThat(browser.console())
        .filteredOn(line -> !line.contains("/login "))
        .allMatch(line -> line.contains("Failed to load resource"));
  }

  @Test
  @Order(1)
  void theListHasUnitsAndDatesAndFitsANarrowWindow() throws Exception {
    host.get("stackweave/threaddump");
    long id = profile();
    browser.open(host.address("stackweave/"));
    awaitText("#capture-" + id, "samples");

    assertThat(browser.address()).endsWith("/actuator/stackweave");
    assertThat(browser.text("#capture-1 .size")).matches("\\d+ threads");
    assertThat(browser.text("#capture-" + id + " .size")).matches("[\\d.]+ s, \\d+ samples.*");
    assertThat(browser.text("#capture-1 time")).matches(".*20\\d\\d.*\\d:\\d\\d:\\d\\d.*");
    assertThat(browser.text("#status")).contains("will be watched from the first use of its meter");
    assertThat(strings("[...document.querySelectorAll('#event option')].map(each => each.value)"))
        .containsExactly("alloc", "live", "lock", "native-alloc", "native-live");
    for (int width : List.of(800, 500, 1280)) {
      browser.resize(width, 800);
      assertThat(number("document.documentElement.scrollWidth - innerWidth")).isNotPositive();
      assertThat(number("document.querySelector('#capture-1').offsetHeight")).isLessThan(130);
    }
  }

  @Test
  @Order(2)
  void backAndTheLinkOnAResultBothLeadToTheList() throws Exception {
    String row = "#capture-" + profile();
    for (Runnable leave : List.<Runnable>of(browser::back, () -> browser.click("#all-captures"))) {
      awaitText(row, "samples");
      browser.click(row + " .open");
      awaitResult();
      leave.run();
      awaitText("#health", "Ready");
    }
    var headers = host.get("stackweave").headers();
    assertThat(headers.allValues("Vary")).contains("Accept");
    assertThat(headers.allValues("Cache-Control")).containsExactly("no-store");
  }

  @Test
  @Order(3)
  void everyFormatDownloadsUnderItsOwnName() throws Exception {
    long id = profile();
    awaitText("#capture-" + id, "samples");
    browser.click("#capture-" + id + " summary");
    for (String extension : List.of("html", "txt", "collapsed", "json", "otf2.zip")) {
      String name = "stackweave-wall-" + id + "." + extension;
      browser.click("a[download='" + name + "']");
      Path file = browser.downloads().resolve(name);
      for (int attempt = 0; attempt < 1200 && file.toFile().length() == 0; attempt++) {
        Thread.sleep(50);
      }
      assertThat(file)
          .as("among %s", List.of(browser.downloads().toFile().list()))
          .isNotEmptyFile();
    }
  }

  @Test
  @Order(4)
  void stopKeepsItsFocusWhileAProfileRuns() throws Exception {
    String row = "#capture-" + host.start(LONG_WALL);
    awaitText(row + " .stop", "Stop");
    browser.press("#threads", Browser.TAB.repeat(3));
    String focused = "document.activeElement.matches('" + row + " .stop')";
    assertThat(browser.evaluate(focused).getAsBoolean()).isTrue();
    browser.evaluate(
        "getSelection().selectAllChildren(document.querySelector('#capture-1 .title'))");
    host.get("stackweave/threaddump");
    browser.await("!document.querySelector(arguments[0]).matches(':first-child')", row);

    assertThat(browser.evaluate(focused).getAsBoolean()).isTrue();
    assertThat(browser.evaluate("String(getSelection())").getAsString())
        .isEqualTo("1. thread dump");
    browser.press(Browser.ENTER);
    awaitText(row + " .open", "Flame graph");
  }

  @Test
  @Order(5)
  void aProfileOpensAfterAReloadAndASecondStart() {
    startOnThePage();
    browser.reload();
    awaitText(RUNNING + " .stop", "Stop");
    browser.click("#profile-wall");
    awaitText("#error", "is running");
    browser.click(RUNNING + " .stop");
    awaitResult();

    browser.back();
    awaitText("#health", "Ready");
    assertThat(browser.texts("#error")).isEmpty();
  }

  @Test
  @Order(6)
  void aBusyErrorClearsWhenTheOtherCaptureEnds() throws Exception {
    long id = host.start(LONG_WALL);
    browser.click("#profile-wall");
    awaitText("#error", "Capture " + id);
    host.send("DELETE", "stackweave/captures/" + id, "");

    browser.await("document.querySelector('#error').hidden");
  }

  @Test
  @Order(7)
  void threadViewsPushOutNoProfileAndAnOldLinkExplainsItself() throws Exception {
    long id = profile();
    for (int i = 0; i < 20; i++) {
      host.get("stackweave/threaddump?threads=main");
    }
    awaitText("#dropped", "no longer kept");
    assertThat(browser.text("#capture-" + id + " .open")).isEqualTo("Flame graph");

    browser.open(host.address("stackweave/captures/1?format=html"));
    assertThat(browser.text("#error")).startsWith("Capture 1 ");
    browser.click("#all-captures");
    awaitText("#health", "Ready");
  }

  @Test
  @Order(7)
  void anEventThatCountsBytesStartsFromThePageAndShowsItsUnit() {
    browser.evaluate("document.querySelector('#duration').value = '2m'");
    browser.click("#profile-other");
    awaitText(RUNNING + " .title", "alloc");
    assertThat(browser.text(RUNNING + " .size")).containsPattern("s, [\\d.]+ [KMG]?B");
    browser.click(RUNNING + " .stop");
    browser.await("/captures\\/\\d+$/.test(location.pathname)");
  }

  @Test
  @Order(8)
  void aRefusedExportNamesSpringsSetting() throws Exception {
    long id = profile();
    awaitText("#capture-" + id, "samples");
    browser.click("#capture-" + id + " .export");

    awaitText("#capture-" + id + " .outcome.bad", "stackweave.export.endpoint");
    assertThat(host.post("stackweave/captures/" + id + "/export", "").body())
        .contains("\"state\":\"refused\"", "\"cause\":\"no-endpoint\"");
  }

  @Test
  @Order(9)
  void aRestartLosesTheProfileAndOpensNoOther() throws Exception {
    host.restartOnTheSamePort(EXPOSED);
    openTheList();
    startOnThePage();
    String oldLink =
        browser.evaluate("document.querySelector('#capture-1 .open').href").getAsString();
    browser.open("about:blank");
    host.restartOnTheSamePort(EXPOSED);
    assertThat(profile()).isEqualTo(1);

    openTheList();
    awaitText("#error", "That profile was lost");
    browser.open(oldLink);
    assertThat(browser.text("#error")).contains("lost when the application was restarted");
  }

  @Test
  @Order(10)
  void underSpringSecurityItProfilesLooksBackAndExportsToACollector(@TempDir Path received)
      throws Exception {
    // The open page's requests would each begin a session of their own.
    browser.open("about:blank");
    try (Collector collector = new Collector(received).start()) {
      host.restartOnTheSamePort(
          EXPOSED,
          "spring.security.user.password={noop}secret",
          "stackweave.continuous.enabled=true",
          "stackweave.continuous.cpu-interval=off",
          "stackweave.continuous.wall-interval=50ms",
          "stackweave.continuous.period=1h",
          "stackweave.export.endpoint=http://" + collector.address("http/protobuf"));
      browser.open(host.address("stackweave"));
      browser.type("#username", "user");
      browser.type("#password", "secret");
      browser.click("button[type=submit]");
      awaitText("#health", "Ready");
      assertThat(number("fetch(location, {method: 'POST'}).then(answer => answer.status)"))
          .as("a request without the token")
          .isEqualTo(403);

      startOnThePage();
      browser.click(RUNNING + " .stop");
      awaitResult();
      browser.back();
      awaitText("#capture-1 .export", "Export");
      browser.click("#capture-1 .export");
      awaitText("#capture-1 .outcome", "was sent");
      assertThat(collector.profiles()).isNotEmpty();

      browser.type("#history-from", "2h");
      browser.type("#history-to", "1h");
      browser.click("#open-history");
      awaitText("#error", "reaches back only");
      browser.type("#history-to", "100ms");
      browser.click("#open-history");
      awaitResult();
      assertThat(browser.address()).contains("to%3D");
      browser.back();
      awaitText("#captures li:first-child .reason", "from continuous mode's history");
    } finally {
      browser.open("about:blank");
      host.restartOnTheSamePort(EXPOSED);
    }
  }

  @Test
  @Order(11)
  void aFrozenOrKilledApplicationIsNotShownAsReady() throws Exception {
    startOnThePage();
    for (String signal : List.of("STOP", "CONT", "KILL")) {
      host.signal(signal);
      boolean silent = !signal.equals("CONT");
      awaitText("#health", silent ? "Not answering since " : "Ready");
      assertThat(browser.texts("progress").isEmpty()).isEqualTo(silent);
      assertThat(browser.text("#silence").contains("from before that time")).isEqualTo(silent);
    }
  }

  private static long profile() throws Exception {
    long id = host.start("{\"event\": \"wall\", \"duration\": \"200ms\", \"interval\": \"10ms\"}");
    assertThat(host.get("stackweave/captures/" + id + "?wait=true").statusCode()).isEqualTo(200);
    return id;
  }

  private static void startOnThePage() {
    browser.evaluate("document.querySelector('#duration').value = '2m'");
    browser.click("#profile-wall");
    awaitText(RUNNING + " .size", "samples");
    browser.await("sessionStorage.length > 0");
  }

  private static void awaitResult() {
    browser.await("/captures\\/\\d+$/.test(location.pathname) && document.querySelector('canvas')");
  }

  private static void awaitText(String selector, String part) {
    browser.await(
        "[...document.querySelectorAll(arguments[0])]"
            + ".some(found => found.checkVisibility() && found.textContent.includes(arguments[1]))",
        selector,
        part);
  }

  private static int number(String expression) {
    return browser.evaluate(expression).getAsInt();
  }

  private static List<String> strings(String expression) {
    return List.of(browser.evaluate("(" + expression + ").join()").getAsString().split(",", -1));
  }
}
