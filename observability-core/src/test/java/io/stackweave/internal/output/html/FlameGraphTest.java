package io.stackweave.internal.output.html;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.Examples;
import io.stackweave.testing.Browser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FlameGraphTest extends PageTest {
  private static final int ROW = 18;

  @Test
  void framesHaveTheirKindsColourAndTheirSamplesWidth() throws IOException {
    open(Examples.profile(), "html");

    assertThat(colourAt(0.04, 1)).isEqualTo(colourOf("gap"));
    assertThat(colourAt(0.04, 2)).isEqualTo(colourOf("stub"));
    assertThat(colourAt(0.49, 2)).isEqualTo(colourOf("interpreted"));
    assertThat(colourAt(0.51, 2)).isEqualTo(colourOf("compiled"));
    assertThat(colourAt(0.51, 3)).isEqualTo(colourOf("native"));
    assertThat(colourAt(0.49, 3)).isEqualTo("#000000");
    assertThat(browser.text("header"))
        .contains("20 samples of 10 ms", "[gap: cut] in 1", "A note.");

    pointAt(0.3, 2, false);
    assertThat(browser.texts("#details div"))
        .containsExactly(
            "app.Sum.add",
            "9 samples, 90 ms · 45.0% of all · self 9"
                + " · Java, interpreted 55.6% · Java, inlined 44.4%");
  }

  @Test
  void theJvmsOwnCodeAndThreadsHaveColoursOfTheirOwn() throws IOException {
    open(Examples.named(Event.CPU, List.of("libjvm.so")), "html threads");

    assertThat(colourAt(0.5, 1)).isEqualTo(colourOf("thread"));
    assertThat(colourAt(0.5, 3)).isEqualTo(colourOf("jvm"));
  }

  @Test
  void aClickOrTheKeysZoomInAndEscapeZoomsOut() throws IOException {
    open(Examples.profile(), "html");

    pointAt(0.9, 2, true);
    assertThat(colourAt(0.2, 3)).isEqualTo(colourOf("native"));
    pointAt(0.2, 3, false);
    assertThat(browser.text("#details")).contains("deflate", "100.0% of the zoom", "libz.so.1");

    browser.press("#graph", Browser.ESCAPE);
    assertThat(colourAt(0.2, 3)).isEqualTo("#000000");

    browser.pointAt(1, 1, false);
    browser.press("#graph", Browser.DOWN + Browser.DOWN + Browser.LEFT + Browser.ENTER);
    assertThat(browser.text("#details .name")).isEqualTo("app.Sum.add");
    assertThat(colourAt(0.9, 2)).isEqualTo(colourOf("interpreted"));
  }

  @Test
  void tabMarksAFrameAndDownGoesToTheHeaviestChild() throws IOException {
    open(Examples.profile(), "html");
    browser.pointAt(1, 1, false);
    assertThat(colourAt(0.5, 0, 0)).isEqualTo(colourOf("thread"));

    browser.press("#plumbing", Browser.TAB);
    assertThat(browser.evaluate("document.activeElement.id").getAsString()).isEqualTo("graph");
    assertThat(colourAt(0.5, 0, 0)).isEqualTo(colourOf("accent"));

    browser.press(Browser.DOWN + Browser.DOWN);
    assertThat(browser.text("#details .name")).isEqualTo("app.Zip.pack");
    assertThat(colourAt(0.8, 2, 0)).isEqualTo(colourOf("accent"));
  }

  @Test
  void scrollingDescribesTheFrameThatIsNowUnderThePointer() throws IOException {
    open(
        profileOf(
            List.of(
                IntStream.range(0, 200)
                    .mapToObj(i -> Examples.java("app.A.at" + (200 - i)))
                    .toList())),
        "html");
    pointAt(0.5, 3, false);
    assertThat(browser.text("#details .name")).isEqualTo("app.A.at3");

    browser.evaluate("scroller.scrollTop = arguments[0]", 10 * ROW);
    browser.await("document.querySelector('#details .name').textContent === 'app.A.at13'");
  }

  @Test
  void aFrameShowsItsFileAndHottestLines() throws IOException {
    open(Examples.profile(), "html");

    pointAt(0.3, 2, true);
    assertThat(browser.text("#details .lines")).isEqualTo("App.java:8 55.6% · App.java:9 44.4%");
    assertThat(browser.texts("#lines li")).containsExactly("App.java:855.6%", "App.java:944.4%");
  }

  @Test
  void theInverseHasTheLeavesOnTop() throws IOException {
    open(Examples.profile(), "html");
    browser.click("button[value=inverse]");

    pointAt(0.9, 1, false);
    assertThat(browser.text("#details")).startsWith("deflate").contains("10 samples");
    pointAt(0.9, 2, false);
    assertThat(browser.text("#details .name")).isEqualTo("app.Zip.pack");
  }

  @Test
  void aThreadsStartIsFoldedUntilAskedFor() throws IOException {
    open(profileOf(List.of(Examples.inJavaThread("app.Job.run", "java.lang.Thread.run"))), "html");
    pointAt(0.5, 1, false);
    assertThat(browser.text("#details .name")).isEqualTo("java.lang.Thread.run");

    browser.click("#plumbing");
    pointAt(0.6, 1, false);
    assertThat(browser.text("#details .name")).isEqualTo("clone3");
  }

  @Test
  void searchMarksMatchesAndCountsEachSampleOnce() throws IOException {
    open(Examples.profile(), "html");

    browser.type("#search", " APP.");
    assertThat(browser.text("#matches")).startsWith("19 samples, 95.0%");
    browser.type("#search", "[gap");
    assertThat(browser.text("#matches")).startsWith("1 sample, 5.0%");
    browser.type("#search", "/^def|stub$/");
    assertThat(browser.text("#matches")).startsWith("11 samples, 55.0%");
    assertThat(colourAt(0.9, 3)).isEqualTo(colourOf("match"));
    browser.type("#search", "deflate.c");
    assertThat(browser.text("#matches")).startsWith("10 samples, 50.0%");
    browser.type("#search", "libz.so");
    assertThat(browser.text("#matches")).startsWith("10 samples, 50.0%");
    browser.type("#search", "/(/");
    assertThat(browser.text("#matches")).isEqualTo("Not a regular expression");
  }

  @Test
  void oddNamesStayText() throws IOException {
    open(Examples.named(Event.WALL, Examples.ODD_NAMES), "html threads");

    for (String name : Examples.ODD_NAMES.subList(0, 4)) {
      browser.type("#search", name + Browser.ENTER);
      assertThat(browser.text("#details .name")).startsWith("[" + name + " tid=");
      assertThat(browser.texts("#remarks li")).contains(name);
    }
  }

  @Test
  void anEmptyProfileSaysSo() throws IOException {
    open(Examples.named(Event.CPU, List.of()), "html");

    assertThat(browser.text("#empty")).startsWith("No samples");
  }

  @Test
  void oneOf50000StacksAndTheEndOf5000FramesCanBeReached() throws IOException {
    List<List<Frame>> stacks = new ArrayList<>();
    for (int i = 0; i < 50_000; i++) {
      int id = i;
      stacks.add(
          IntStream.range(0, 16)
              .mapToObj(level -> Examples.java("app.Level" + level + ".m" + (id >> level)))
              .toList());
    }
    List<Frame> deep = new ArrayList<>(Collections.nCopies(5000, Examples.java("app.Deep.down")));
    deep.set(0, Examples.zlib("bottom"));
    stacks.add(deep);
    open(profileOf(stacks), "html");

    assertThat(colourAt(0.5, 2)).isEqualTo(colourOf("compiled"));
    browser.type("#search", "Level0.m43210" + Browser.ENTER);
    assertThat(browser.text("#details")).startsWith("app.Level0.m43210").contains("1 sample,");
    browser.type("#search", "bottom" + Browser.ENTER);
    browser.type("#search", "");
    assertThat(colourAt(0.5, 5000)).isEqualTo(colourOf("native"));
  }

  private static Recording profileOf(List<List<Frame>> stacks) {
    Definitions.Builder definitions = new Definitions.Builder();
    int thread = definitions.location(Examples.thread("main", 1));
    Samples samples = new Samples();
    for (List<Frame> stack : stacks) {
      samples.append(Examples.START, thread, definitions.stack(stack), 1, ThreadState.RUNNABLE);
    }
    return new Recording(Examples.header(Event.WALL, "", List.of()), definitions.build(), samples);
  }

  private static void pointAt(double across, int row, boolean click) {
    JsonObject box = browser.evaluate("graph.getBoundingClientRect().toJSON()").getAsJsonObject();
    double x = box.get("x").getAsDouble() + across * box.get("width").getAsDouble();
    browser.pointAt((int) x, box.get("y").getAsInt() + row * ROW + ROW / 2, click);
  }

  /** The colour of the canvas just under a row's top, above its text. Black where it is empty. */
  private static String colourAt(double across, int row) {
    return colourAt(across, row, 2);
  }

  private static String colourAt(double across, int row, int belowTop) {
    String expression =
        """
        (copy => {
          const x = Math.floor(graph.width * arguments[0]);
          copy.drawImage(graph, -x, scroller.scrollTop - arguments[1]);
          const pixel = [...copy.getImageData(0, 0, 1, 1).data].slice(0, 3);
          return '#' + pixel.map(part => part.toString(16).padStart(2, '0')).join('');
        })(new OffscreenCanvas(1, 1).getContext('2d'))
        """;
    return browser.evaluate(expression, across, row * ROW + belowTop).getAsString();
  }

  private static String colourOf(String kind) {
    return browser
        .evaluate("getComputedStyle(document.body).getPropertyValue(arguments[0])", "--" + kind)
        .getAsString();
  }
}
