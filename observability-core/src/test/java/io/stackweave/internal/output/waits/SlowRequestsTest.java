package io.stackweave.internal.output.waits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.opentelemetry.proto.profiles.v1development.Profile;
import io.opentelemetry.proto.profiles.v1development.ProfilesData;
import io.opentelemetry.proto.profiles.v1development.ResourceProfiles;
import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Queue;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.RootSpans;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.properties.SingleWaits;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Vitals;
import io.stackweave.internal.output.Examples;
import io.stackweave.internal.output.FormatRequest;
import io.stackweave.internal.output.ProfileBuilder;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.output.diff.Comparison;
import io.stackweave.internal.output.diff.DiffTable;
import io.stackweave.internal.output.otlp.OtlpWriter;
import io.stackweave.internal.output.otlp.Parts;
import io.stackweave.internal.output.otlp.Shape;
import io.stackweave.internal.store.history.PeriodJoiner;
import io.stackweave.testing.Browser;
import io.stackweave.testing.BrowserKind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SlowRequestsTest {
  private static final long MILLI = 1_000_000;

  /** A wall profile of 10 s with an interval of 10 ms, in which each thread goes on in turn. */
  private static final class Scene {
    private final Definitions.Builder definitions = new Definitions.Builder();
    private final Samples samples = new Samples();
    private final Map<String, Integer> rows = new HashMap<>();
    private final Map<String, Long> clocks = new HashMap<>();

    Scene waits(String thread, String method, long millis, long trace) {
      int row =
          rows.computeIfAbsent(
              thread,
              name ->
                  definitions.location(
                      new Location(
                          name, 100 + rows.size(), 1L + rows.size(), false, 5, -1, Map.of())));
      long start = clocks.merge(thread, millis, Long::sum) - millis;
      int stack =
          definitions.stack(
              Examples.inJavaThread(
                  "java.lang.Thread.sleep",
                  method,
                  "java.util.concurrent.ThreadPoolExecutor.runWorker"));
      SpanLink span = trace == 0 ? null : new SpanLink(0, trace, 1);
      samples.add(
          new Sample(
              Examples.START + (start + 5) * MILLI,
              row,
              stack,
              millis / 10,
              ThreadState.TIMED_WAITING,
              span,
              0));
      return this;
    }

    Scene queued(String pool, String method, long weight) {
      int row = definitions.location(new Queue(pool, "Executor", List.of(1L)).toLocation());
      int stack =
          definitions.stack(List.of(Examples.inJavaThread(method).get(0), Queue.frameOf(pool)));
      samples.append(Examples.START + 500 * MILLI, row, stack, weight, ThreadState.WAITING);
      return this;
    }

    Recording build() {
      Header header = new ProfileBuilder(Event.WALL, 10_000).build().header();
      return new Recording(header, definitions.build(), samples);
    }
  }

  private static Scene requests(int count, long rateMillis, long taxMillis, boolean traced) {
    Scene scene = new Scene();
    for (int request = 1; request <= count; request++) {
      scene.waits("http-1", "app.Quotes.rate", rateMillis, traced ? request : 0);
      scene.waits("http-1", "app.Quotes.tax", taxMillis, traced ? request : 0);
    }
    return scene;
  }

  private static String render(Recording recording, String format) {
    return new RecordedCapture(recording).render(format);
  }

  @Test
  void manyShortWaitsAreNotOneLongOne() {
    Recording profile =
        requests(100, 50, 20, false)
            .waits("http-1", "app.Quotes.tax", 800, 0)
            .waits("http-1", "app.Quotes.tax", 820, 0)
            .waits("http-2", "java.util.concurrent.ThreadPoolExecutor.getTask", 9_000, 0)
            .waits("http-3", "app.Orders.hang", 10_000, 0)
            .build();

    assertThat(WaitSite.allOf(profile))
        .extracting(
            site -> site.caller().name() + " " + site.tail().size() + " " + site.throughout())
        .containsExactly(
            "app.Quotes.tax 2 false", "app.Quotes.rate 100 false", "app.Orders.hang 1 true");
    assertThat(render(profile, "text")).contains("2 waits of about 810 ms, the longest at ");
    assertThat(render(profile, "collapsed slower-than=300ms").lines())
        .extracting(line -> line.replaceFirst(".*;(app[^;]*);.* ", "$1 "))
        .containsExactly("app.Orders.hang 1000", "app.Quotes.tax 162");
    assertThat(render(profile, "collapsed slower-than=300ms idle")).contains("getTask");
  }

  @Test
  void aSumIsNoWait() {
    Recording profile = new Scene().waits("http-1", "app.Quotes.tax", 800, 0).build();
    Map<String, String> merged =
        Map.of(SingleWaits.MERGED, Examples.START + "-" + (Examples.START + 9 * MILLI));
    assertThat(WaitSite.allOf(profile.withHeader(profile.header().withProperties(merged))))
        .isEmpty();
    assertThat(
            WaitSite.allOf(
                new ProfileBuilder(Event.WALL, 900).add("late", 5, 80, "app.Sum.add").build()))
        .isEmpty();
  }

  @Test
  void aWaitThatAPeriodCutsIsWholeInHistory() {
    Recording first =
        new Scene()
            .waits("http-1", "app.Quotes.rate", 9_700, 0)
            .waits("http-1", "app.Quotes.tax", 300, 0)
            .build();
    Recording second =
        new Scene()
            .waits("http-1", "app.Quotes.tax", 500, 0)
            .waits("http-1", "app.Quotes.tax", 100, 0)
            .build();
    PeriodJoiner joiner = new PeriodJoiner(0);
    joiner.add(first);
    joiner.add(later(second, 10_000 * MILLI));

    assertThat(joiner.finish(1, "").samples())
        .extracting(Sample::weight)
        .containsExactly(970L, 80L, 10L);
  }

  @Test
  void aSlowTraceIsKeptWholeAndComparedWithItsLike() {
    Recording plain =
        requests(20, 50, 20, true)
            .waits("http-2", "app.Quotes.rate", 50, 99)
            .waits("http-2", "app.Quotes.tax", 280, 99)
            .waits("pool-1", "app.Mail.send", 100, 99)
            .build();
    Recording profile =
        plain.withHeader(
            plain.header().withRootSpans(new RootSpans(Map.of(99L, "GET /quote", 1L, "GET /"))));

    assertThat(render(profile, "text"))
        .contains("330 ms  trace=" + "0".repeat(30) + "63 GET /quote, usually 70 ms")
        .contains("280 ms in app.Quotes.tax -> java.lang.Thread.sleep, usually 20 ms")
        .contains("By root span\n   430 ms  GET /quote\n    70 ms  GET /\n");
    assertThat(render(profile, "collapsed slower-than=300ms"))
        .hasLineCount(3)
        .isEqualTo(render(profile, "collapsed root-span=\"GET /q*\""));
    assertThat(render(profile, "json slower-than=300ms"))
        .contains("GET /quote")
        .doesNotContain("GET /\"");
  }

  @Test
  void thePageListsWaitsAsTextAndSplitsByRootSpan(@TempDir Path folder) throws IOException {
    String name = "GET /<b>x</b>";
    Recording plain =
        requests(20, 50, 20, true)
            .waits("http-2", "app.Mail.send", 800, 99)
            .queued("<i>-*", "app.Job.run", 500)
            .build();
    Recording profile =
        plain.withHeader(plain.header().withRootSpans(new RootSpans(Map.of(99L, name))));
    Path page = Files.writeString(folder.resolve("wall.html"), render(profile, "html"));
    try (Browser browser = Browser.start(BrowserKind.CHROMIUM, folder)) {
      browser.open(page.toUri() + "#q=app.");
      assertThat(browser.text("#matches")).startsWith("220 samples");
      browser.click("#fold-waits");
      assertThat(browser.text("#wait-tables"))
          .contains("[queued in <i>-*]", "to run app.Job.run", "1 wait of about 800 ms", name);
      browser.click("#root-span option:last-child");
      assertThat(browser.text("#matches")).startsWith("80 samples");
    }
  }

  @Test
  void queuesStayOutOfThreadsTime() {
    Recording profile =
        requests(10, 50, 50, false).queued("http-*", "app.Mail.send", 4_000).build();

    assertThat(profile.count()).isEqualTo(100);
    Backlog backlog = Backlog.allOf(profile).get(0);
    assertThat(backlog.length()).isEqualTo(4);
    assertThat(backlog.workers()).extracting(Location::name).containsExactly("http-1");
    assertThat(render(profile, "text"))
        .contains(
            "1 s of threads' time", "1 thread, and 40 s in queues", "40 s to run app.Mail.send")
        .containsPattern("500 ms +50.0% +app.Quotes.rate");
    assertThat(render(profile, "collapsed to=1s"))
        .contains("[queued in http-*];app.Mail.send 4000");
    assertThat(render(profile, "collapsed slower-than=20ms")).doesNotContain("[queued");
    for (String format : List.of("jfr", "otf2 enter-leave", "json no-queues")) {
      Recording kept = FormatRequest.parse(format).select(profile);
      assertThat(kept.samples().totalWeight()).isEqualTo(100);
      assertThat(kept.header().notes()).singleElement().asString().endsWith(": 40 s.");
    }
  }

  @Test
  void otlpHasQueuesAsATypeApartAndRootSpansAsAnAttribute() throws IOException {
    Recording plain = requests(10, 50, 50, true).queued("http-*", "app.Mail.send", 4_000).build();
    Recording profile =
        plain.withHeader(plain.header().withRootSpans(new RootSpans(Map.of(1L, "GET /"))));
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    OtlpWriter.write(profile, file);
    Parts parts =
        new Parts(
            profile,
            new Shape(
                Map.of(), 0, false, Shape.Threads.NONE, false, Parts.FULL_BYTES, time -> time));
    List<byte[]> requests = new ArrayList<>();
    while (parts.hasNext()) {
      requests.add(parts.next());
    }

    for (List<byte[]> messages : List.of(List.of(file.toByteArray()), requests)) {
      Map<String, Long> millis = new HashMap<>();
      List<String> texts = new ArrayList<>();
      for (byte[] message : messages) {
        ProfilesData data = ProfilesData.parseFrom(message);
        texts.add(data.getDictionary().toString());
        for (ResourceProfiles resource : data.getResourceProfilesList()) {
          Profile one = resource.getScopeProfiles(0).getProfiles(0);
          String type = data.getDictionary().getStringTable(one.getSampleType().getTypeStrindex());
          one.getSamplesList().forEach(s -> millis.merge(type, s.getValues(0) / MILLI, Long::sum));
        }
      }
      assertThat(millis).isEqualTo(Map.of("wall", 1_000L, "queued", 40_000L));
      assertThat(String.join("", texts))
          .contains("stackweave.root_span", "GET /", "[queued in http-*]");
    }
  }

  @Test
  void anUntouchedMethodIsNoWorseForMoreRequests() {
    String bySpans = diff(requests(40, 50, 200, true).build(), requests(100, 50, 50, true).build());
    assertThat(bySpans)
        .startsWith("Milliseconds of wall time per request")
        .doesNotContain("Quotes.rate");

    String byCounts =
        diff(
            counting(requests(40, 10, 10, true), 400),
            counting(requests(100, 10, 10, true), 1_000));
    assertThat(byCounts).contains("400 requests", "1,000 requests", "Grew: nothing");

    assertThat(diff(requests(40, 50, 200, false).build(), requests(100, 50, 50, false).build()))
        .contains(
            "throughput seems to differ: app.Quotes.rate waits as long as before, but 2.50 times");
    assertThat(diff(requests(40, 50, 50, false).build(), requests(40, 50, 200, false).build()))
        .doesNotContain("throughput");
  }

  @Test
  void aDumpAndABadTimeAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> render(new ProfileBuilder(Event.SNAPSHOT, 1).build(), "text slower-than=1s"))
        .withMessageContaining("take a wall profile");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> FormatRequest.parse("text slower-than=soon"))
        .withMessageContaining("slower-than");
  }

  private static String diff(Recording before, Recording after) {
    return new DiffTable(new Comparison(before, after), false).text(20);
  }

  private static Recording counting(Scene scene, long requests) {
    return scene
        .build()
        .withVitals(
            new Vitals.Builder()
                .add(Counter.REQUESTS, Examples.START, 7)
                .add(Counter.REQUESTS, Examples.START + 10_000 * MILLI, 7 + requests)
                .build());
  }

  private static Recording later(Recording period, long nanos) {
    Header old = period.header();
    return period
        .changing(sample -> sample.part(sample.timeNanos() + nanos, sample.weight()))
        .withHeader(
            new Header(
                2,
                old.generator(),
                old.startNanos() + nanos,
                old.durationNanos(),
                0,
                -1,
                "",
                List.of(),
                "",
                0,
                ""));
  }
}
