package io.stackweave.agent.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.stackweave.Unit;
import io.stackweave.agent.AgentJar;
import io.stackweave.agent.Jmx;
import io.stackweave.testing.Browser;
import io.stackweave.testing.BrowserKind;
import io.stackweave.testing.Child;
import io.stackweave.testing.Collector;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Shop;
import io.stackweave.testing.Shop.Packaging;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every event of the real service, through every way in and into every format, has the same totals
 * when another's tool reads it, and they match the service's own count.
 *
 * <p>The ways take turns to start a capture, and the formats take turns on the command line.
 * scripts/every-way tries every pair, on each JDK and packaging.
 */
@Tag("slow")
class EveryWayIT {
  private static final boolean EVERY_PAIR = Boolean.getBoolean("ways.long");
  private static final Jdk JDK = Jdk.valueOf("JDK" + System.getProperty("ways.jdk", "17"));
  private static final Packaging PACKAGING =
      Packaging.valueOf(System.getProperty("ways.packaging", "FAT_JAR"));

  /** Over five standard deviations of the smallest sampled total. */
  private static final int TOLERANCE_PERCENT = 25;

  private static final int STUCK_REQUESTS = 3;
  private static final List<String> FOR_PEOPLE = List.of("text", "html");

  /** The words that follow an amount in a headline, and what each is worth. */
  private static final Map<Unit, Map<String, Double>> UNITS =
      Map.of(
          Unit.THREADS, Map.of("threads", 1.0),
          Unit.DESCRIPTORS, Map.of("descriptors", 1.0),
          Unit.INTERVALS, Map.of("samples", 1.0),
          Unit.BYTES, Map.of("KB", 0x1p10, "MB", 0x1p20, "GB", 0x1p30),
          Unit.NANOSECONDS, Map.of("ms", 1e6, "s", 1e9));

  @TempDir static Path folder;
  private static final List<AutoCloseable> OPEN = new ArrayList<>();
  private static Collector collector;
  private static Browser browser;
  private static Shop shop;
  private static Way.Actuator actuator;
  private static Way.MBean mbean;
  private static List<Way> ways;

  /** {@code -Dways.scenes} picks some by a pattern. The short run leaves out those of handles. */
  static List<Scene> scenes() {
    String wanted = System.getProperty("ways.scenes", EVERY_PAIR ? ".*" : "(?!THREAD_|FD_).*");
    return Stream.of(Scene.values()).filter(scene -> scene.name().matches(wanted)).toList();
  }

  @BeforeAll
  static void openTheShop() throws Exception {
    collector = keep(new Collector(Files.createDirectory(folder.resolve("collector")))).start();
    browser =
        keep(Browser.start(BrowserKind.CHROMIUM, Files.createDirectory(folder.resolve("browser"))));
    shop =
        keep(
            Shop.on(JDK, PACKAGING)
                .withStarter()
                .withFlags(
                    "-Dstackweave.export.endpoint=http://" + collector.address("http/protobuf"))
                .start(folder));
    actuator = new Way.Actuator(shop);
    mbean = new Way.MBean(keep(Jmx.connect(shop.child())).profiler());
    ways = List.of(actuator, mbean, new Way.JavaApi(shop));

    // These end with the shop.
    shop.load(STUCK_REQUESTS, "/order/slow?millis=3600000");
    Jmx.await("requests are stuck", () -> Scene.SNAPSHOT.play(shop) == STUCK_REQUESTS);
  }

  @AfterEach
  void forgetTheLeaks() {
    shop.get("/forget");
    shop.get("/report/forget");
  }

  @AfterAll
  static void close() throws Exception {
    while (!OPEN.isEmpty()) {
      OPEN.remove(OPEN.size() - 1).close();
    }
  }

  @ParameterizedTest
  @MethodSource("scenes")
  void fromInside(Scene scene) throws Exception {
    for (Way way : inTurn(ways, scene)) {
      Map<String, Object> options = new HashMap<>(Map.of("event", scene.event.toString()));
      if (scene != Scene.SNAPSHOT) {
        options.putAll(
            Map.of("duration", "5m", "interval", scene.interval(), "gc", scene == Scene.LIVE));
      }
      long id = way.start(options);
      long truth = scene.play(shop);
      if (scene != Scene.SNAPSHOT) {
        way.stop(id);
      }
      Totals totals =
          new Readers(scene, JDK).read("json", actuator.fetch(id, "json", newFile("json")));

      assertMatches(scene, totals, truth, way.getClass().getSimpleName());
      assertEveryWayGives(scene, id, totals);
      assertExported(scene, id, totals);
      forgetTheLeaks();
    }
  }

  @ParameterizedTest
  @MethodSource("scenes")
  void byTheCommand(Scene scene) throws Exception {
    for (String format : inTurn(Readers.FORMATS, scene)) {
      Path file = newFile(format);
      long truth = capture(scene, format, file);
      Totals totals = new Readers(scene, JDK).read(format, file);

      assertMatches(scene, totals, truth, "the command, as " + format);
      if (EVERY_PAIR && format.equals("otf2")) {
        for (String other : everyFormat()) {
          Path converted = newFile(other);
          command("convert", file, converted, "-f", withIdle(other)).run();
          assertGives(scene, other, converted, totals);
        }
      }
      forgetTheLeaks();
    }
  }

  /** Returns the truth. */
  private static long capture(Scene scene, String format, Path file) {
    if (scene == Scene.SNAPSHOT) {
      command("dump", shop.pid(), "-f", format, "-o", file).run();
      return scene.play(shop);
    }
    Command profile =
        command("profile", shop.pid(), "-e", scene.event, "-d", "5m", "-i", scene.interval())
            .with("-f", format, "-o", file);
    try (Child child = (scene == Scene.LIVE ? profile.with("--gc") : profile).start()) {
      child.awaitOutput("Ctrl-C ends it early");
      long truth = scene.play(shop);
      child.process().destroy();
      child.awaitSuccess();
      return truth;
    }
  }

  private static void assertMatches(Scene scene, Totals totals, long truth, String way) {
    System.out.println(scene.event + " by " + way + ": " + totals + ", truth " + truth);
    assertThat(truth).isPositive();
    assertThat(totals.inMethod())
        .as("%s in %s, by %s", scene.event, scene.frame(JDK), way)
        .isCloseTo(truth, withinPercentage(scene == Scene.SNAPSHOT ? 0 : TOLERANCE_PERCENT));
  }

  /** A file that equals one which has been read need not be read again. */
  private static void assertEveryWayGives(Scene scene, long id, Totals totals) throws Exception {
    for (String format : everyFormat()) {
      Path checked = null;
      for (Way way : ways) {
        Path file = way.fetch(id, withIdle(format), newFile(format));
        if (checked == null || Files.mismatch(checked, file) != -1) {
          assertGives(scene, format, file, totals);
          checked = file;
        }
      }
    }
  }

  private static void assertGives(Scene scene, String format, Path file, Totals totals)
      throws Exception {
    switch (format) {
      case "text" -> {
        String text = Files.readString(file);
        assertHeadline(scene, String.join("\n", text.lines().limit(6).toList()), totals);
        assertThat(text).contains(scene.frame(JDK));
      }
      case "html" -> {
        browser.open(file);
        browser.await("document.querySelector('#facts li') !== null");
        assertHeadline(scene, browser.text("#facts"), totals);
        assertThat(browser.console()).isEmpty();
      }
      default ->
          assertThat(new Readers(scene, JDK).read(format, file))
              .as("%s of %s", format, scene.event)
              .isEqualTo(totals);
    }
  }

  /** Counts are exact there, and other amounts have three digits. */
  private static void assertHeadline(Scene scene, String headline, Totals totals) {
    Map<String, Double> units = UNITS.get(scene.event.unit());
    double rounding = units.size() == 1 ? 0 : 0.0051 * totals.all();
    assertThat(
            Pattern.compile("(\\d[\\d,.]*) (" + String.join("|", units.keySet()) + ")\\b")
                .matcher(headline)
                .results()
                .map(
                    amount ->
                        Double.parseDouble(amount.group(1).replace(",", ""))
                            * units.get(amount.group(2))))
        .as("%d in %s", totals.all(), headline)
        .anyMatch(amount -> Math.abs(amount - totals.all()) <= rounding);
  }

  private static void assertExported(Scene scene, long id, Totals totals) throws Exception {
    int earlier = collector.profiles().size();
    if (id % 2 == 0) {
      actuator.export(id);
    } else {
      mbean.profiler().export(id);
    }
    Jmx.await(
        "the collector has all of " + totals, () -> received(scene, earlier).all() >= totals.all());
    assertThat(received(scene, earlier)).as("the export of %s", scene.event).isEqualTo(totals);
  }

  private static Totals received(Scene scene, int from) throws IOException {
    List<byte[]> messages = collector.profiles();
    return new Readers(scene, JDK).otlp(messages.subList(from, messages.size()));
  }

  private static <T> List<T> inTurn(List<T> all, Scene scene) {
    return EVERY_PAIR ? all : List.of(all.get(List.of(Scene.values()).indexOf(scene) % all.size()));
  }

  private static List<String> everyFormat() {
    List<String> formats = new ArrayList<>(Readers.FORMATS);
    formats.addAll(FOR_PEOPLE);
    return formats;
  }

  private static String withIdle(String format) {
    return FOR_PEOPLE.contains(format) ? format + " idle" : format;
  }

  private static Path newFile(String format) throws IOException {
    return Files.createTempFile(
        folder, "capture", format.equals("otf2") ? ".otf2.zip" : "." + format);
  }

  private static Command command(Object... arguments) {
    return JDK.java("-XX:TieredStopAtLevel=1", "-jar", AgentJar.path()).with(arguments);
  }

  private static <T extends AutoCloseable> T keep(T opened) {
    OPEN.add(opened);
    return opened;
  }
}
