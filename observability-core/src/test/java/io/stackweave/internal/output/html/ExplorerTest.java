package io.stackweave.internal.output.html;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.Examples;
import io.stackweave.internal.output.ProfileBuilder;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.output.diff.Comparison;
import io.stackweave.internal.output.text.Wording;
import io.stackweave.otf2.Otf2Archive;
import io.stackweave.testing.Browser;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ExplorerTest extends PageTest {
  private static final String RUN = "java.lang.Thread.run";

  private static Capture stalled;

  @Test
  void selectingAStallAmongIdleThreadsPutsItsCauseOnTop() throws IOException {
    if (stalled == null) {
      String saved = Jdk.JDK17.main(List.of(), StalledService.class, folder).run().strip();
      stalled = Otf2Archive.readCapture(Path.of(saved));
    }
    open(RecordedCapture.recordingOf(stalled), "html");
    assertThat(browser.text("#idle-text"))
        .matches("Show idle threads \\(.* s, 9\\d\\.\\d%, hidden\\)");
    assertThat(browser.text("#tracks")).contains("http-*").doesNotContain("pool-");

    double seconds = stalled.duration().toNanos() / 1e9;
    double from = StalledService.stallStart(stalled);
    drag((from + 0.1) / seconds, (from + 1.9) / seconds);

    assertThat(browser.texts("#unusual button").get(0)).isEqualTo("StalledService.loadPrices");
    assertThat(browser.texts("#hottest button").get(0)).isEqualTo("StalledService.loadPrices");
    browser.click("button[value=functions]");
    assertThat(browser.texts("td .name").get(0)).endsWith("StalledService.loadPrices");

    browser.click("#idle");
    assertThat(browser.text("#tracks")).containsPattern("pool-\\d+-thread-\\* ×100");
    assertThat(browser.texts("td .name").get(0)).doesNotContain("loadPrices");
  }

  @Test
  void sharesEqualThoseOfCollapsedWithTheSameSlice() throws IOException {
    Recording recording = ProfileBuilder.randomWall(1);
    open(recording, "html");
    browser.click("button[value=functions]");
    browser.click("#plumbing");
    assertSharesEqual(recording, "no-idle");

    drag(0.213, 0.677);
    assertSharesEqual(recording, "from=\\S+ to=\\S+ no-idle");
    browser.click("#idle");
    browser.click(".pick[title^=batch]");
    assertSharesEqual(recording, "from=\\S+ to=\\S+ thread=\"pool:batch job \\*\" idle");
    browser.click(".chosen .expand");
    browser.click(".pick[title^='batch job 4']");
    browser.type("#from", "0");
    browser.type("#to", "1.001");
    assertSharesEqual(recording, "to=1.001s thread=\"name:batch job 4\"");
  }

  @Test
  void theListSortsAndLeadsToCallersAndCallees() throws IOException {
    open(Examples.profile(), "html");
    browser.click("button[value=functions]");
    assertThat(browser.texts("td .name")).startsWith("deflate", "app.Sum.add", "call_stub");
    assertThat(browser.texts("tbody tr").get(0)).endsWith("deflate ← Zip.pack");
    browser.click("#sort-total");
    assertThat(browser.texts("td .name")).startsWith("app.Main.run");
    browser.click("#sort-name");
    assertThat(browser.texts("td .name")).isSorted();

    browser.click("tr[title='app.Zip.pack'] .name");
    assertThat(browser.texts("#callers button")).containsExactly("Main.run");
    browser.click("#callers button");
    assertThat(browser.texts("#callees li")).containsExactly("Zip.pack52.6%", "Sum.add47.4%");
  }

  @Test
  void librariesAndPackagesHaveTotals() throws IOException {
    open(Examples.profile(), "html");
    browser.click("button[value=libraries]");
    assertThat(browser.texts("td"))
        .containsExactly(
            "100 ms 50.0%",
            "100 ms 50.0%", "libz.so.1", "90 ms 45.0%", "190 ms 95.0%", "Java: app");
    browser.click("button[value=packages]");
    assertThat(browser.texts("td")).containsExactly("190 ms 95.0%", "190 ms 95.0%", "app");
    browser.click("td .name");
    assertThat(browser.texts("td .name")).contains("app.Sum.add").doesNotContain("deflate");
  }

  @Test
  void reloadBackAndAPastedLinkRestoreTheView() throws IOException {
    open(ProfileBuilder.randomWall(2), "html");
    String atFirst = browser.text("body > :not(script)");
    drag(0.2, 0.5);
    browser.click(".pick[title^=http]");
    browser.type("#search", "part3" + Browser.ENTER);
    browser.pointAt(1, 1, false);
    String chosen = whatIsShown();
    String link = browser.address();
    assertThat(chosen).contains("app.Work.part3", "Enter zooms to each", "http-*");

    browser.reload();
    awaitPage();
    assertThat(whatIsShown()).isEqualTo(chosen);
    leaveAndComeBack();
    assertThat(whatIsShown()).isEqualTo(chosen);
    for (int step = 0; step < 4; step++) {
      browser.back();
    }
    browser.await("location.hash === ''");
    assertThat(browser.text("body > :not(script)")).isEqualTo(atFirst);
    assertThat(valueOf("search")).isEmpty();
    browser.open("about:blank");
    browser.open(link);
    awaitPage();
    assertThat(whatIsShown()).isEqualTo(chosen);
  }

  @Test
  void aBadRangeOrThreadIsExplained() throws IOException {
    open(ProfileBuilder.randomWall(3), "html");
    browser.type("#from", "11");
    assertThat(browser.text("#selected")).isEqualTo("The capture is only 10s long");
    browser.type("#from", "");
    browser.type("#thread", "nobody(");
    assertThat(browser.text("#selected")).isEqualTo("No thread has such a name or id");
    assertThat(browser.text("#empty")).isEqualTo("No samples in this selection.");
  }

  @Test
  void aSlicedPageSaysSoEvenOnAPhoneWhereTheGraphGetsMostOfTheScreen() throws IOException {
    open(Examples.profile(), "html thread=main");
    assertThat(browser.text("header")).contains("Only threads that match \"main\" are shown.");
    onAPhone(
        () -> {
          assertThat(browser.text("#filtered")).isEqualTo("Filtered");
          assertThat(edge("#graph", "top")).isLessThan(700 / 4);
          assertThat(
                  browser
                      .evaluate("document.documentElement.scrollWidth <= innerWidth")
                      .getAsBoolean())
              .isTrue();
        });
  }

  @Test
  void bytesHaveTheirUnitAndALockProfileHasBothSides() throws IOException {
    open(
        new ProfileBuilder(Event.ALLOC, 1000).add("main", 1, 1_288_490_189, "app.A.grow").build(),
        "html");
    assertThat(browser.text("#details")).contains("1.2 GB · 100.0% of all");

    Recording lock =
        new ProfileBuilder(Event.LOCK, 1000)
            .add("a", 1, 340_000_000, ThreadState.BLOCKED, Examples.inJavaThread("app.A.waits"))
            .add("b", 1, 340_000_000, ThreadState.HOLDING, Examples.inJavaThread("app.B.holds"))
            .build();
    open(lock, "html holders");
    assertThat(browser.texts("#hottest li"))
        .singleElement()
        .asString()
        .contains("B.holds", "100.0%", "340 ms");
    browser.click("#holders");
    assertThat(browser.texts("#hottest button")).containsExactly("A.waits");
  }

  @Test
  void oddNamesStayTextInTheLanesListsAndPanel() throws IOException {
    open(Examples.named(Event.CPU, Examples.ODD_NAMES), "html");
    List<String> markup = Examples.ODD_NAMES.subList(0, 4);
    assertThat(browser.texts(".pick")).containsAll(markup);
    for (String list : List.of("libraries", "functions")) {
      browser.click("button[value=" + list + "]");
      assertThat(browser.texts("td .name")).containsAll(markup);
    }
    browser.click("tr[title^='<img'] .name");
    assertThat(browser.text("#panel h2")).isEqualTo(markup.get(3));
    browser.click(".pick[title^='<img']");
    assertThat(browser.text("#selected")).isEqualTo("1 sample, 10 ms");
  }

  @Test
  void aComparisonShowsWhatGrewWhatWentAndWhatIsNoise() throws IOException {
    Recording before =
        new ProfileBuilder(Event.CPU, 10_000)
            .add("main", 1, 100, "app.A.grows", RUN)
            .add("main", 2, 200, "app.B.same", RUN)
            .add("main", 3, 100, "app.C.goes", RUN)
            .build();
    Recording after =
        new ProfileBuilder(Event.CPU, 20_000)
            .add("main", 1, 800, "app.A.grows", RUN)
            .add("main", 2, 410, "app.B.same", RUN)
            .build();
    StringBuilder page = new StringBuilder();
    Explorer.write(new Comparison(before, after), page);
    browser.open(Files.writeString(folder.resolve("diff.html"), page));
    awaitPage();

    assertThat(browser.texts("#grew li")).containsExactly("A.grows+300 ms/s");
    assertThat(browser.texts("#shrank li")).containsExactly("C.goes−100 ms/s");
    String redMinusBlue =
        """
        (copy => {
          copy.drawImage(graph, -Math.floor(graph.width * arguments[0]), -38);
          const [red, , blue] = copy.getImageData(0, 0, 1, 1).data;
          return red - blue;
        })(new OffscreenCanvas(1, 1).getContext('2d'))
        """;
    assertThat(browser.evaluate(redMinusBlue, 0.4).getAsInt()).isGreaterThan(80);
    assertThat(browser.evaluate(redMinusBlue, 0.8).getAsInt()).isBetween(-15, 0);
    assertThat(browser.evaluate(redMinusBlue, 0.98).getAsInt()).isLessThan(-80);
    browser.click("button[value=functions]");
    assertThat(browser.text("tr[title='app.B.same'] td:first-child")).isEqualTo("~ +5 ms/s");
  }

  private static String whatIsShown() {
    return browser.text("#slice, #tracks, #matches, #panel, #details")
        + valueOf("search")
        + valueOf("from")
        + valueOf("thread");
  }

  private static void drag(double from, double to) {
    int left = edge("#brush", "x");
    int width = edge("#brush", "width");
    int y = edge("#brush", "y") + 10;
    browser.drag(left + (int) (from * width), y, left + (int) (to * width), y);
  }

  /** Takes the slice from the page's own advice, and compares each function's self and total. */
  private static void assertSharesEqual(Recording recording, String expectedOptions) {
    String options = browser.text("#panel code");
    assertThat(options).matches(expectedOptions);
    Map<String, long[]> sums = new HashMap<>();
    long all = 0;
    for (String line :
        new RecordedCapture(recording).render("collapsed " + options).lines().toList()) {
      long weight = Long.parseLong(line.substring(line.lastIndexOf(' ') + 1));
      List<String> names = List.of(line.substring(0, line.lastIndexOf(' ')).split(";", -1));
      names.forEach(name -> sums.computeIfAbsent(name, unused -> new long[2])[1] += weight);
      sums.get(names.get(names.size() - 1))[0] += weight;
      all += weight;
    }
    List<String> names = browser.texts("td .name");
    assertThat(names).containsExactlyInAnyOrderElementsOf(sums.keySet());
    for (int column = 0; column < 2; column++) {
      List<String> cells = browser.texts("td:nth-child(" + (column + 2) + ")");
      for (int row = 0; row < names.size(); row++) {
        String cell = cells.get(row);
        double shown = cell.isEmpty() ? 0 : Double.parseDouble(cell.replaceAll(".* |%", ""));
        assertThat(shown).isCloseTo(100.0 * sums.get(names.get(row))[column] / all, within(0.0501));
      }
    }
    if (options.contains("to=")) {
      assertThat(browser.text("#selected")).startsWith(Wording.count(all, "sample") + ",");
    }
  }
}
