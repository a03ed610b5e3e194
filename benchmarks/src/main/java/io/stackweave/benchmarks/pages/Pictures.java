package io.stackweave.benchmarks.pages;

import io.stackweave.testing.Browser;
import io.stackweave.testing.BrowserKind;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs the examples, and takes the pictures of their pages that the docs show. */
public final class Pictures {
  private static final Path ROOT = Oracles.projectRoot();
  private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

  /** With these, the pages have no note on inlined frames. */
  private static final Object[] FLAGS = {
    "-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints"
  };

  private final Path folder;

  private Pictures(Path folder) {
    this.folder = folder;
  }

  /** Takes a folder for the pages. */
  public static void main(String[] args) throws IOException {
    Pictures pictures = new Pictures(Files.createDirectories(Path.of(args[0])));
    pictures.recordNativeWork();
    pictures.recordShop("before.otf2.zip");
    pictures.recordShop("after.otf2.zip", "mended");
    pictures.stackweave("diff", "before.otf2.zip", "after.otf2.zip", "-o", "diff.html");
    pictures.stackweave("convert", "before.otf2.zip", "shop.html");
    pictures.shoot();
  }

  private void recordNativeWork() {
    Path jar = ROOT.resolve("examples/native-work/target/stackweave-example-native-work.jar");
    try (Child example = Command.of(JAVA).with(FLAGS).with("-jar", jar, "--deadlock").start()) {
      String pid = warmUp(example);
      stackweave("dump", pid, "-o", "threads.html");
      stackweave("profile", pid, "-d", "8s", "-o", "native-work.html");
    }
  }

  private void recordShop(String archive, Object... arguments) {
    Path source = ROOT.resolve("examples/troubles/HighCpu.java");
    try (Child example = Command.of(JAVA).with(FLAGS).with(source).with(arguments).start()) {
      stackweave("profile", warmUp(example), "-d", "10s", "-o", archive);
    }
  }

  /** Lets the JIT compile the example and Stackweave, so that the picture is of the example. */
  private String warmUp(Child example) {
    String pid = example.awaitOutput("process (\\d+)").group(1);
    stackweave("profile", pid, "-d", "5s", "-i", "2ms");
    return pid;
  }

  private void stackweave(Object... arguments) {
    Command.of(JAVA, "-jar", ROOT.resolve("agent/target/stackweave-agent.jar"))
        .with(arguments)
        .in(folder)
        .run();
  }

  private void shoot() throws IOException {
    try (Browser browser =
        Browser.start(BrowserKind.CHROMIUM, Files.createTempDirectory(folder, "browser"))) {
      shoot(browser, "native-work.html", 860, "flame-graph.png");
      shoot(browser, "shop.html#from=3s&to=6s&view=functions", 640, "functions.png");
      shoot(browser, "diff.html", 560, "comparison.png");
      shoot(browser, "threads.html", 760, "thread-view.png");
      shootActuator(browser);
    }
  }

  private void shootActuator(Browser browser) throws IOException {
    Path jar = ROOT.resolve("examples/spring-boot/target/stackweave-example-spring-boot.jar");
    try (Child example = Command.of(JAVA, "-jar", jar, "--server.port=0").start()) {
      String site = "http://127.0.0.1:" + example.awaitOutput("started on port (\\d+)").group(1);
      // The slow request fires a trigger, which fills the list.
      browser.open(site + "/api/slow");
      browser.resize(1100, 760);
      browser.open(site + "/actuator/stackweave");
      browser.click("#profile-cpu");
      browser.await(
          "document.querySelector('#captures progress')?.value > 30 &&"
              + " document.querySelectorAll('#captures li').length > 2");
      browser.screenshot(ROOT.resolve("docs/images/actuator.png"));
    }
  }

  private void shoot(Browser browser, String page, int height, String picture) throws IOException {
    browser.resize(1280, height);
    browser.open(folder.toUri() + page);
    browser.await("document.body.dataset.ready");
    browser.screenshot(ROOT.resolve("docs/images").resolve(picture));
  }
}
