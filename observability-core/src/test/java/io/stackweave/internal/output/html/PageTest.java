package io.stackweave.internal.output.html;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.testing.Browser;
import io.stackweave.testing.BrowserKind;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a page's tests in each browser, and demands that no page complains or loads anything. */
@ParameterizedClass
@EnumSource(BrowserKind.class)
abstract class PageTest {
  @TempDir static Path folder;
  static Browser browser;

  @Parameter BrowserKind kind;

  @BeforeParameterizedClassInvocation
  static void startBrowser(BrowserKind kind) {
    browser = Browser.start(kind, folder.resolve(kind.name()));
  }

  @AfterParameterizedClassInvocation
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
    open(new RecordedCapture(recording).save(format, folder), "");
  }

  /** Firefox may take the last page's note of its place for the end of this navigation. */
  static void open(Path page, String view) {
    browser.open(page.toUri() + view);
    browser.await(
        "location.pathname === arguments[0] && document.body.dataset.ready",
        page.toUri().getRawPath());
  }

  static void awaitPage() {
    browser.await("document.body.dataset.ready");
  }

  /** Goes to another page, and comes Back. */
  static void leaveAndComeBack() {
    browser.open("about:blank");
    browser.back();
    awaitPage();
  }

  static String valueOf(String id) {
    return browser.evaluate("document.getElementById(arguments[0]).value", id).getAsString();
  }

  /** Where an element is in the window: {@code x}, {@code top}, {@code width} and so on. */
  static int edge(String selector, String side) {
    return browser
        .evaluate(
            "document.querySelector(arguments[0]).getBoundingClientRect()[arguments[1]]",
            selector,
            side)
        .getAsInt();
  }

  /** Runs steps in a phone's window, or in Firefox's narrowest. */
  static void onAPhone(Runnable steps) {
    browser.resize(390, 700);
    try {
      steps.run();
    } finally {
      browser.resize(1280, 800);
    }
  }
}
