package io.stackweave.benchmarks.pages;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.Outputs;
import io.stackweave.testing.Browser;
import io.stackweave.testing.BrowserKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import one.convert.Arguments;
import one.convert.FlameGraph;

/**
 * Opens a page of 1,000,000 samples and 50,000 stacks, and selects ranges in it. The peer is
 * async-profiler's flame graph of the same stacks, which has no times or threads to select by.
 */
public final class PageBenchmark {
  private static final int SAMPLES = 1_000_000;
  private static final int STACKS = 50_000;
  private static final int METHODS = 20_000;
  private static final int THREADS = 100;
  private static final long PERIOD = 10_000_000;
  private static final int SELECTIONS = 9;

  /** From a change of the range to the frame that shows it. */
  private static final String SELECT =
      """
      new Promise(done => {
        const start = performance.now();
        const field = document.getElementById('to');
        field.value = arguments[0];
        field.dispatchEvent(new Event('input'));
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
      })
      """;

  private PageBenchmark() {}

  /** Takes a folder for its files. */
  public static void main(String[] args) throws IOException {
    Path folder = Files.createDirectories(Path.of(args[0]));
    Recording recording = profile();
    Path page = folder.resolve("explorer.html");
    Path peer = folder.resolve("peer.html");
    Path collapsed = folder.resolve("stacks.collapsed");
    long start = System.nanoTime();
    Outputs.writeFile(recording, "html", page);
    long written = (System.nanoTime() - start) / 1_000_000;
    Outputs.writeFile(recording, "collapsed", collapsed);
    FlameGraph.convert(collapsed.toString(), peer.toString(), new Arguments());
    System.out.printf(
        Locale.ROOT,
        " %,d calling contexts, written in %d ms: %.1f MB, the peer's %.1f MB%n",
        recording.definitions().contextCount(),
        written,
        Files.size(page) / 1e6,
        Files.size(peer) / 1e6);
    for (BrowserKind kind : BrowserKind.values()) {
      try (Browser browser = Browser.start(kind, Files.createTempDirectory(folder, "browser"))) {
        // A reader's browser has finished starting. The page's own code is cold.
        browser.evaluate("new Promise(done => setTimeout(done, 3000))");
        double ours = open(browser, page, "document.body.dataset.ready");
        System.out.printf(Locale.ROOT, " %s opens it in %.0f ms%n", kind, ours);
        for (String view : List.of("", "inverse", "functions")) {
          browser.click("button[value='" + view + "']");
          select(browser, view.isEmpty() ? "flame graph" : view);
        }
        double theirs = open(browser, peer, "true");
        System.out.printf(
            Locale.ROOT, "  the peer's opens in %.0f ms; ratio %.2f%n", theirs, ours / theirs);
      }
    }
  }

  private static double open(Browser browser, Path page, String ready) {
    browser.open(page);
    browser.await(ready);
    return browser.evaluate("performance.now()").getAsDouble();
  }

  /** The ranges have from 55% to 95% of the samples. The first is counted too. */
  private static void select(Browser browser, String view) {
    double[] millis = new double[SELECTIONS];
    Arrays.setAll(millis, round -> browser.evaluate(SELECT, 95 - 5 * round).getAsDouble());
    Arrays.sort(millis);
    System.out.printf(
        Locale.ROOT,
        "  %s follows a selection in %.0f ms, at worst %.0f%n",
        view,
        millis[SELECTIONS / 2],
        millis[SELECTIONS - 1]);
  }

  /** Each stack leaves an earlier one at some depth, and goes on for 5 to 25 frames of its own. */
  private static Recording profile() {
    Random random = new Random(1);
    Definitions.Builder definitions = new Definitions.Builder();
    for (int id = 0; id < METHODS; id++) {
      String type = "Service" + id / 10;
      Region method = Region.named("com.shop.part" + id / 500 + "." + type + ".step" + id);
      SourceCodeLocation line = new SourceCodeLocation(type + ".java", 1 + id % 300);
      definitions.frame(new Frame(method, line, FrameKind.COMPILED, id % 3 == 0, 0, 4, 0));
    }
    for (int id = 0; id < THREADS; id++) {
      String name = "pool-" + id % 5 + "-thread-" + id;
      definitions.location(new Location(name, 100 + id, 20 + id, true, 5, -1, Map.of()));
    }
    List<List<Integer>> paths =
        new ArrayList<>(List.of(List.of(definitions.context(NO_CONTEXT, 0))));
    while (paths.size() <= STACKS) {
      List<Integer> earlier = paths.get(random.nextInt(paths.size()));
      int shared = Math.max(1, Math.min(50, earlier.size() - random.nextInt(12)));
      List<Integer> path = new ArrayList<>(earlier.subList(0, shared));
      for (int own = 5 + random.nextInt(21); own > 0; own--) {
        path.add(definitions.context(path.get(path.size() - 1), random.nextInt(METHODS)));
      }
      paths.add(path);
    }
    Samples samples = new Samples();
    for (int index = 0; index < SAMPLES; index++) {
      List<Integer> path = paths.get(1 + (index < STACKS ? index : random.nextInt(STACKS)));
      long time = index * (PERIOD / THREADS);
      samples.append(
          time, random.nextInt(THREADS), path.get(path.size() - 1), 1, ThreadState.RUNNABLE);
    }
    InterruptGenerator wall = new InterruptGenerator(Event.WALL, PERIOD);
    Header header =
        new Header(1, wall, 0, SAMPLES / THREADS * PERIOD, 0, -1, "", List.of(), "", 1, "");
    return new Recording(header, definitions.build(), samples);
  }
}
