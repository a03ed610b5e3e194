package io.stackweave.internal.output.html;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.output.Examples;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.testing.Browser;
import io.stackweave.testing.BrowserKind;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** All text has WCAG's contrast of 4.5 to 1, in both themes. */
class ContrastTest {
  private static final String WORST_CONTRAST =
      """
      (() => {
        const pen = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
        const light = layers => {
          layers.forEach(colour => (pen.fillStyle = colour, pen.fillRect(0, 0, 1, 1)));
          const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data]
            .map(v => v / 255).map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
          return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
        };
        const ratio = (text, under) => Math.exp(Math.abs(Math.log(light([...under, text]) / light(under))));
        const under = node => node ? [...under(node.parentElement), getComputedStyle(node).backgroundColor] : [];
        const ratios = [...document.querySelectorAll('body *:not(script, :disabled)')]
          .filter(node => node.checkVisibility() && [...node.childNodes].some(child => child.data?.trim()))
          .map(node => ratio(getComputedStyle(node).color, under(node)));
        const graph = document.getElementById('graph');
        for (let row = 0; graph && row < 4; row++) {
          const [r, g, b, a] = graph.getContext('2d').getImageData(graph.width * 0.9, row * 18 + 8, 1, 1).data;
          ratios.push(ratio('#141b24', [...under(graph), `rgb(${r} ${g} ${b} / ${a / 255})`]));
        }
        return Math.min(...ratios);
      })()
      """;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void dimmedFramesAndFindingsCanBeRead(boolean dark, @TempDir Path folder) throws IOException {
    Path profile = new RecordedCapture(Examples.profile()).save("html thread=*", folder);
    Path threads = new RecordedCapture(ThreadViewTest.deadlock()).save("html", folder);
    Path own = folder.resolve("browser");
    try (Browser browser =
        dark
            ? Browser.startDark(BrowserKind.CHROMIUM, own)
            : Browser.start(BrowserKind.CHROMIUM, own)) {
      browser.open(profile.toUri() + "#q=pack&thread=main");
      browser.await("document.body.dataset.ready");
      browser.press("#search", Browser.ENTER);
      assertThat(browser.evaluate(WORST_CONTRAST).getAsDouble()).isGreaterThanOrEqualTo(4.5);

      browser.open(threads.toUri() + "#frame=go&state=BLOCKED");
      assertThat(browser.text("#findings")).contains("Deadlock");
      assertThat(browser.evaluate(WORST_CONTRAST).getAsDouble()).isGreaterThanOrEqualTo(4.5);
    }
  }
}
