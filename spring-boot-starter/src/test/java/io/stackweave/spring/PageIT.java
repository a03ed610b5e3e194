package io.stackweave.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Browser;
import io.stackweave.testing.BrowserKind;
import io.stackweave.testing.Collector;
import io.stackweave.testing.Jdk;
import java.nio.file.Files;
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
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The actuator's page, used as an operator would during an incident. */
@ParameterizedClass(name = "{0} on Boot {1}, {2}, {3} px")
@MethodSource("windows")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
record PageIT(BrowserKind kind, int boot, String webStack, int width) {
  private static final String EXPOSED = "management.endpoints.web.exposure.include=stackweave";
  private static final String LONG_WALL = "{\"event\": \"wall\", \"duration\": \"10m\"}";
  private static final String RUNNING = "#captures li:has(.running:not([hidden]))";

  @TempDir static Path folder;
  private static Host host;
  private static Browser browser;

  static Stream<Arguments> windows() {
    return Stream.concat(
        BrowserKind.CHROMIUM.widths().stream()
            .map(width -> Arguments.of(BrowserKind.CHROMIUM, 4, "web", width)),
        BrowserKind.FIREFOX.widths().stream()
            .map(width -> Arguments.of(BrowserKind.FIREFOX, 3, "webflux", width)));
  }

  @BeforeParameterizedClassInvocation
  static void start(BrowserKind kind, int boot, String webStack) throws Exception {
    browser = Browser.start(kind, Files.createTempDirectory(folder, kind.name()));
    host = new Host(boot, webStack, false, Jdk.JDK17, folder);
    host.restart(
        EXPOSED,
        "spring.application.name=shop",
        "stackweave.triggers.rules=http.client.requests max > 1s");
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
    browser.resize(width, 800);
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
    assertThat(browser.text("#capture-" + id + " .size"))
        .matches("Covers [\\d.]+ s, \\d+ samples.*");
    assertThat(browser.text("#capture-1 time")).matches(".*20\\d\\d.*\\d:\\d\\d:\\d\\d.*");
    assertThat(browser.text("#status")).contains("will be watched from the first use of its meter");
    assertThat(strings("[...document.querySelectorAll('#event option')].map(each => each.value)"))
        .containsExactly(
            "alloc",
            "live",
            "lock",
            "native-alloc",
            "native-live",
            "thread-live",
            "fd-live",
            "page-faults",
            "context-switches",
            "cycles",
            "instructions",
            "cache-misses",
            "branch-misses");
    for (int each : List.of(1400, 1000, 390)) {
      browser.resize(each, 800);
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

  /** Late, since it leaves captures behind. */
  @Test
  @Order(8)
  void theFirstButtonDiagnoses() {
    assertThat(browser.texts("main button").get(0)).isEqualTo("Diagnose");
    browser.click("#diagnose");
    browser.await("document.title.startsWith('Diagnosis') && document.body.dataset.ready");
    assertThat(browser.text("#fine")).contains("code cache");
    browser.inTabOf(
        "#captures a",
        () -> browser.await("document.getElementById('groups')?.children.length > 0"));
  }

  @Test
  @Order(8)
  void whatHoldsTheHeapIsAClickAway() {
    browser.click("#profile-retained");
    awaitText("body", "is kept by");
  }

  @Test
  @Order(2)
  void memoryIsAClickAwayAndALiveProfileCanCollect() {
    assertThat(browser.sees("#gc")).isFalse();
    browser.click("#event option[value=live]");
    assertThat(browser.sees("#gc")).isTrue();
    assertThat(browser.text("#memory-growth")).endsWith("in 10s");
    browser.click("#memory");
    awaitText("body", "java-heap");
  }

  @Test
  @Order(3)
  void everyFormatDownloadsUnderItsOwnName() throws Exception {
    long id = profile();
    awaitText("#capture-" + id, "samples");
    browser.click("#capture-" + id + " summary");
    for (String extension : List.of("html", "txt", "collapsed", "json", "otf2.zip")) {
      String link = "#capture-" + id + " a[download$='." + extension + "']";
      String name =
          browser.evaluate("document.querySelector(arguments[0]).download", link).getAsString();
      assertThat(name).matches("shop-wall-" + id + "-20\\d{6}-\\d{6}\\." + extension);
      browser.click(link);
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
  @Order(3)
  void thePackagesThatAreTypedGoIntoEveryLink() throws Exception {
    String row = "#capture-" + profile();
    awaitText(row, "samples");
    browser.type("#app", "org.nobody");
    browser.click(row + " .open");
    awaitResult();
    browser.click("#about");
    assertThat(browser.text("#remarks")).contains("No method of the capture is in \"org.nobody\"");

    browser.back();
    awaitText("#health", "Ready");
    browser.type("#app", "");
  }

  @Test
  @Order(4)
  void stopKeepsItsFocusWhileAProfileRuns() throws Exception {
    String row = "#capture-" + host.start(LONG_WALL);
    awaitText(row + " .stop", "Stop");
    browser.press("#memory-growth", Browser.TAB);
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
    assertThat(browser.text(RUNNING + " .size")).containsPattern("s, [\\d.]+ [KMG]?B allocated");
    browser.click(RUNNING + " .stop");
    browser.await("/captures\\/\\d+$/.test(location.pathname)");
  }

  @Test
  @Order(7)
  void aThreadDumpStaysTheSameAfterAReload() throws Exception {
    browser.click("#threads");
    awaitText("#shown", "threads");
    String address = browser.address();
    long next = profile();
    browser.reload();
    awaitText("#shown", "threads");

    assertThat(browser.address()).isEqualTo(address).contains("/captures/" + (next - 1) + "?run=");
    assertThat(profile()).isEqualTo(next + 1);
  }

  @Test
  @Order(7)
  void twoProfilesThatFinishAreBothOffered() {
    startOnThePage();
    browser.click("#profile-cpu");
    browser.await("document.querySelectorAll(arguments[0]).length === 2", RUNNING);
    browser.await("JSON.parse(sessionStorage.getItem(sessionStorage.key(0))).length === 2");
    browser.evaluate(
        "document.querySelectorAll(arguments[0]).forEach(stop => stop.click())",
        RUNNING + " .stop");

    for (int left = 2; left > 0; left--) {
      browser.await("document.querySelectorAll('#done a').length === arguments[0]", left);
      browser.click("#done a");
      awaitResult();
      browser.back();
    }
    browser.await("document.querySelector('#done').hidden && health.textContent === 'Ready'");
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
  @Order(9)
  void aProfileThatIsStartedJustAfterARestartIsNotLost() throws Exception {
    // The page learns nothing of the restart until the click.
    browser.evaluate(
        "Object.defineProperty(document, 'hidden', {value: true, configurable: true}).title");
    host.restartOnTheSamePort(EXPOSED);
    startOnThePage();
    assertThat(browser.texts("#error")).isEmpty();

    browser.click(RUNNING + " .stop");
    awaitResult();
  }

  @Test
  @Order(9)
  void refusalsGiveTheirReasonInViewAndReadOnlySaysSo() throws Exception {
    host.restartOnTheSamePort(EXPOSED, "management.endpoint.stackweave.access=read-only");
    for (int i = 0; i < 16; i++) {
      host.get("stackweave/threaddump?threads=main");
    }
    awaitText("#capture-16", "thread");
    browser.click("#capture-1 .export");
    awaitText("#error", "read-only");
    assertThat(number("scrollY")).isPositive();
    assertThat(browser.sees("#error")).isTrue();
    browser.click("#dismiss");

    // As if it had been evicted since the last read.
    browser.evaluate(
        "Object.defineProperty(document, 'hidden', {value: true, configurable: true}).title");
    browser.click("#capture-2 summary");
    browser.evaluate("(window.kept = document.querySelector('#capture-2 .downloads a')).text");
    host.get("stackweave/threaddump?threads=main");
    host.get("stackweave/threaddump?threads=main");
    browser.evaluate("kept.click()");
    awaitText("#error", "Capture 2 was evicted");
    host.restartOnTheSamePort(EXPOSED);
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
      browser.click("#open-history");
      awaitText("#error", "reaches back only");
      browser.type("#history-to", "100ms");
      browser.click("#open-history");
      awaitResult();
      assertThat(browser.address()).as("no refusal made a capture").contains("/captures/2?");
      browser.click("#about");
      String range = browser.text("#facts");
      browser.back();
      awaitText("#captures li:first-child .reason", "from continuous mode's history");
      browser.click("#capture-2 .open");
      awaitResult();
      browser.click("#about");
      assertThat(browser.text("#facts")).isEqualTo(range).contains("ran ");
      assertThat(browser.text("#remarks")).contains("Only the part from 0 s to");
    } finally {
      browser.open("about:blank");
      host.restartOnTheSamePort(EXPOSED);
    }
  }

  @Test
  @Order(11)
  void aFrozenOrKilledApplicationIsNotShownAsReady() throws Exception {
    startOnThePage();
    host.signal("STOP");
    awaitText("#health", "Not answering since ");
    assertThat(browser.texts("progress")).isEmpty();
    assertThat(browser.text("#silence")).contains("from before that time");
    // A request that gets no answer, without its long deadline.
    browser.evaluate(
        "(window.real = fetch, window.fetch = () => Promise.reject(new TypeError()), 0)");
    browser.click("#profile-cpu");
    awaitText("#error", "did not answer");
    browser.evaluate("(window.fetch = real, 0)");

    host.signal("CONT");
    awaitText("#health", "Ready");
    assertThat(browser.texts("progress")).isNotEmpty();
    assertThat(browser.texts("#silence, #error")).isEmpty();

    browser.whileHidden(() -> host.signal("KILL"));
    awaitText("#health", "before this tab was hidden");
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
