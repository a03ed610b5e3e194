package io.stackweave.internal.output.html;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.FormatRequest;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.output.diff.Comparison;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.otf2.Otf2Archive;
import io.stackweave.testing.Browser;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The pages of a real program's captures, used as an operator would, in narrow and wide windows.
 */
@Tag("slow")
class OperatorTest extends PageTest {
  private static final String FIRST_CARD_IN_VIEW =
      "[...groups.children].find(card => card.getBoundingClientRect().bottom > 200).id";

  @BeforeEach
  void takeTheCaptures() throws Exception {
    if (Files.notExists(folder.resolve("snapshot.otf2.zip"))) {
      Path source = Path.of(getClass().getResource("/pages/Trouble.java").toURI());
      Jdk.JDK21
          .java("-XX:TieredStopAtLevel=1", "-Djdk.virtualThreadScheduler.parallelism=1")
          .with("-cp", System.getProperty("java.class.path"), source, folder)
          .run();
    }
  }

  @Test
  void aClickPicksThatPoolOrThreadAndNoOther() {
    atEachWidth(
        width -> {
          show("wall", "html", "#timeline=1");
          pick("http-*");
          assertThat(browser.texts("#hottest button")).containsExactly("Trouble.serve");
          assertThat(browser.texts(".chosen .pick")).containsExactly("http-* ×4");
          pick("odd, ");
          assertThat(browser.texts(".chosen .pick")).containsExactly("odd, \"name\" *");
          assertOptionsGiveTheSameSamples("wall");
        });
  }

  @Test
  void namesSharesThePanelAndTheLegendAreInView() {
    atEachWidth(
        width -> {
          show("wall", "html", "#q=Trouble");
          for (String part :
              List.of("#matches", "#legend", "#hottest li .own", "#hottest li > span")) {
            assertThat(browser.sees(part)).as(part).isTrue();
          }
          assertThat(browser.text("#hottest small"))
              .containsPattern("Trouble.java:\\d+ → Thread.sleep");
          assertThat(edge("#graph", "height")).isGreaterThan(150);

          show("wall", "html", "#view=functions&q=java.util.concurrent&idle=1");
          assertThat(browser.sees("#matches")).isTrue();
          assertThat(browser.sees("td.number:not(.extra):has(.faint)")).isTrue();
          assertThat(
                  number(
                      "Math.min(...[...document.querySelectorAll('td .short')].map(name =>"
                          + " name.offsetWidth / Math.min(150, name.scrollWidth)))"))
              .isGreaterThan(0.95);
          assertThat(number("document.documentElement.scrollWidth - innerWidth")).isNotPositive();
        });
  }

  @Test
  void theOfferedOptionsGiveTheSameSamplesWithIdleThreadsAndOnASlice() {
    atEachWidth(
        width -> {
          show("wall", "html idle", "#from=0.2");
          assertThat(browser.text("#idle-text")).doesNotContain("hidden");
          assertThat(browser.text("#hottest, #others")).contains(".park");
          assertOptionsGiveTheSameSamples("wall");

          show(
              "wall",
              "html from=313ms to=1.2s thread=*1,*2 focus=run",
              "#from=0.1&thread=pool:http-*");
          assertOptionsGiveTheSameSamples("wall");
          show("wall", "html from=313ms", "#to=0.5");
          assertOptionsGiveTheSameSamples("wall");
        });
  }

  @Test
  void aSearchInAComparisonGivesBothSides() throws IOException {
    Recording wall = read("wall");
    StringBuilder page = new StringBuilder();
    Explorer.write(
        new Comparison(
            FormatRequest.parse("text thread=http-admin-1").select(wall),
            FormatRequest.parse("text thread=http-1").select(wall)),
        page);
    Path file = Files.writeString(folder.resolve("diff.html"), page);
    atEachWidth(
        width -> {
          open(file, "");
          browser.type("#search", "administer");
          assertThat(browser.text("#matches")).matches("[1-9][\\d,.]+ ms/s before, 0 ms/s after.*");
          assertThat(browser.sees("#matches")).isTrue();
        });
  }

  @Test
  void noPackageLeadsToItsMethodsAndEscapeZoomsOutOfASearch() {
    atEachWidth(
        width -> {
          show("wall", "html", "#view=packages");
          browser.click("tr[title='(no package)'] .name");
          assertThat(browser.texts("td .name"))
              .contains("Trouble.serve")
              .allMatch(name -> name.startsWith("Trouble"));

          browser.click("#tabs button");
          browser.type("#search", "beOdd" + Browser.ENTER);
          assertThat(browser.text("#details .name")).isEqualTo("Trouble.beOdd");
          browser.press(Browser.ESCAPE);
          assertThat(browser.address()).doesNotContain("zoom=");
          assertThat(valueOf("search")).isEqualTo("beOdd");
        });
  }

  @Test
  void aPoolOfWaitersLeadsToItsOwnHolders() {
    atEachWidth(
        width -> {
          show("lock", "html", "#timeline=1");
          assertThat(browser.text("#legend")).contains("Lock's class").doesNotContain("Allocated");
          pick("order-*");
          if (width <= 700) {
            browser.click("#more-tools");
          }
          browser.click("#holders");
          assertThat(browser.texts("#tracks .lane:has(.amount:not(:empty)) .pick"))
              .containsExactly("All threads", "order-keeper");
          String options = browser.text("#panel code");
          assertThat(new RecordedCapture(read("lock")).render("collapsed " + options))
              .contains("restock")
              .doesNotContain("closeBooks");
          browser.click("#holders");
          assertThat(valueOf("thread")).isEqualTo("pool:order-*");
        });
  }

  @Test
  void anAllocatedTypeIsCalledThat() {
    atEachWidth(
        width -> {
          show("alloc", "html", "");
          browser.type("#search", "long[]" + Browser.ENTER);
          assertThat(browser.text("#details"))
              .startsWith("long[]")
              .contains("Allocated type")
              .doesNotContain("Stub");
        });
  }

  @Test
  void findingsCountAllHoldersAndTellOfPinnedAndStarvedThreads() {
    atEachWidth(
        width -> {
          show("snapshot", "html", "");
          assertThat(browser.text("#findings"))
              .contains(
                  "and 48 more",
                  "1 virtual thread pinned to a carrier",
                  "3 virtual threads ready to run");
          assertThat(browser.sees("#findings li:last-child")).isTrue();
          browser.click("#findings .more");
          assertThat(browser.text("#findings").split("holds up")).hasSize(52);

          show("snapshot", "html thread=main", "");
          assertThat(browser.text("#about")).containsPattern("\\d notes?");
          assertThat(browser.sees("#about")).isTrue();
        });
  }

  @Test
  void reloadAndBackKeepTheCardAndAFilterLeadsToItsFirstResult() {
    atEachWidth(
        width -> {
          show("snapshot", "html", "");
          browser.await("(scrollTo(0, 1e7), groups.children.length > 60)");
          browser.evaluate("groups.children[55].scrollIntoView()");
          browser.await("history.state?.card >= 54 && history.state.card <= 55");
          String card = text(FIRST_CARD_IN_VIEW);
          browser.reload();
          awaitPage();
          assertThat(text(FIRST_CARD_IN_VIEW)).isEqualTo(card);
          leaveAndComeBack();
          assertThat(text(FIRST_CARD_IN_VIEW)).isEqualTo(card);

          String link = text("document.querySelector('#" + card + " .self').href");
          browser.evaluate("fold.click()");
          assertThat(number("scrollY")).isZero();
          browser.back();
          browser.await(FIRST_CARD_IN_VIEW + " === arguments[0]", card);
          browser.type("#name", "deep");
          assertThat(browser.sees(".group:first-child .title")).isTrue();

          browser.open("about:blank");
          browser.open(link);
          awaitPage();
          assertThat(browser.sees("#" + card + " .title")).isTrue();
        });
  }

  @Test
  void theFocusFollowsAJumpAndIsNeverUnderTheBar() {
    atEachWidth(
        width -> {
          show("snapshot", "html", "#name=audit-1");
          browser.evaluate(
              "addEventListener('copy', event => window.copied ="
                  + " event.clipboardData.getData('text/plain'))");
          browser.press(".group .remark a", Browser.ENTER);
          browser.press(Browser.TAB);
          assertThat(browser.sees(":focus")).isTrue();
          browser.press(Browser.ENTER);
          assertThat(text("window.copied")).startsWith("\"audit-keeper\"").contains("closeBooks");

          browser.evaluate(
              "(scrollBy(0, 40), document.activeElement.blur(), document.querySelector('.target"
                  + " .copy').focus())");
          assertThat(browser.sees(":focus")).isTrue();
        });
  }

  @Test
  void poolsThatShareAStackAreCountedAndAnOddNameTurnsNothingRound() {
    atEachWidth(
        width -> {
          show("snapshot", "html", "#frame=awaitReply");
          assertThat(browser.text(".members li:first-child"))
              .isEqualTo("web-* ×200, admin-* ×10, gnp.\\u202eevil");
          assertThat(browser.text(".call"))
              .matches("Trouble.awaitReply \\(Trouble.java:\\d+\\) → .*CountDownLatch.await");
          assertThat(text("document.body.textContent")).doesNotContain("\u202e");
        });
  }

  @Test
  void aPastedFrameLockOrPortFindsItsThreads() throws IOException {
    String port = Files.readString(folder.resolve("port"));
    List<String> dump =
        new RecordedCapture(read("snapshot"))
            .render("text thread=audit-1,audit-keeper")
            .lines()
            .toList();
    String frame =
        dump.stream()
            .filter(line -> line.contains("at Trouble.closeBooks"))
            .findFirst()
            .orElseThrow();
    String lock =
        dump.stream().filter(line -> line.contains("- waiting to lock")).findFirst().orElseThrow();
    atEachWidth(
        width -> {
          show("snapshot", "html", "");
          paste(frame);
          assertThat(browser.texts(".title")).containsExactly("audit-keeper");
          paste(lock);
          assertThat(browser.texts(".title")).startsWith("audit-keeper");
          assertThat(browser.text("#shown")).startsWith("5 threads");
          paste(":" + port);
          assertThat(browser.texts(".title")).containsExactly("reader");
        });
  }

  private void atEachWidth(IntConsumer steps) {
    for (int width : kind.widths()) {
      browser.resize(width, 800);
      assertThat(number("innerWidth")).isEqualTo(width);
      steps.accept(width);
    }
  }

  private static void show(String capture, String format, String view) {
    try {
      open(new RecordedCapture(read(capture)).save(format, folder), view);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Recording read(String capture) {
    try {
      return RecordedCapture.recordingOf(
          Otf2Archive.readCapture(folder.resolve(capture + ".otf2.zip")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Over what is in the filter, in one step. */
  private static void paste(String text) {
    browser.evaluate(
        "(frame.focus(), frame.select(), document.execCommand('insertText', false, arguments[0]))",
        text);
  }

  private static void pick(String lane) {
    String selector = ".pick[title^='" + lane + "']";
    browser.evaluate(
        "document.querySelector(arguments[0]).scrollIntoView({block: 'center'})", selector);
    browser.click(selector);
  }

  /** Text hides idle threads unless it is asked for them, and collapsed keeps them. */
  private static void assertOptionsGiveTheSameSamples(String capture) {
    String options = browser.text("#panel code");
    for (String format : List.of("text ", "collapsed ")) {
      long count = FormatRequest.parse(format + options).select(read(capture)).count();
      assertThat(count).isPositive();
      assertThat(browser.text("#selected"))
          .as(options)
          .startsWith(Wording.count(count, "sample") + ",");
    }
  }

  private static double number(String expression) {
    return browser.evaluate(expression).getAsDouble();
  }

  private static String text(String expression) {
    return browser.evaluate(expression).getAsString();
  }
}
