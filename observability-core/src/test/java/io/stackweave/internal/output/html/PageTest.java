package io.stackweave.internal.output.html;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.testing.Browser;
import io.stackweave.testing.BrowserKind;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Gives a page's tests a browser, and demands that no page complains or loads anything. */
abstract class PageTest {
  @TempDir static Path folder;
  static Browser browser;

  @BeforeAll
  static void startBrowser() {
    browser = Browser.start(BrowserKind.CHROMIUM, folder.resolve("browser"));
  }

  @AfterAll
  static void endBrowser() {
    if (browser != null) {
      browser.close();
      browser = null;
    }
  }

  @AfterEach
  void pageWasQuiet() {
    assertThat(browser.console()).isEmpty();
    assertThat(browser.evaluate("performance.getEntriesByType('resource')").getAsJsonArray())
        .isEmpty();
    assertThat(browser.evaluate("document.title").getAsString()).endsWith("Stackweave");
    assertThat(browser.evaluate("document.querySelectorAll('script, img').length").getAsInt())
        .isEqualTo(2);
  }

  static void open(Recording recording, String format) throws IOException {
    browser.open(new RecordedCapture(recording).save(format, folder));
  }
}
