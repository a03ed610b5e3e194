package io.stackweave.internal.output.html;

import static io.stackweave.internal.definitions.ThreadState.BLOCKED;
import static io.stackweave.internal.definitions.ThreadState.RUNNABLE;
import static io.stackweave.internal.definitions.ThreadState.WAITING;
import static io.stackweave.internal.output.Examples.java;
import static io.stackweave.internal.output.Examples.thread;
import static io.stackweave.internal.output.Examples.zlib;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Values;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.definitions.properties.Pool;
import io.stackweave.internal.definitions.properties.Troubles;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.output.Examples;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ThreadViewTest extends PageTest {
  private static final Waits.Lock LOCK = new Waits.Lock(Waits.Kind.MONITOR, 0xabc, "app.Cache");

  private final Definitions.Builder definitions = new Definitions.Builder();
  private final Samples samples = new Samples();
  private Map<String, String> facts = Map.of();

  @Test
  void equalStacksAreGroupedAndCanBeFiltered() throws IOException {
    add(thread("pool-1", 1), WAITING, java("app.Pool.take", 7, FrameKind.INTERPRETED, false));
    add(thread("pool-2", 2), WAITING, java("app.Pool.take", 7, FrameKind.COMPILED, true));
    add(thread("pool-3", 3), RUNNABLE, zlib("deflate"), java("app.Pool.take"));
    add(thread("main", 4), WAITING, java("app.Pool.take", 8, FrameKind.COMPILED, false));
    open();

    assertThat(browser.texts(".title")).containsExactly("2 threads", "pool-3", "main");
    assertThat(browser.texts(".thread")).containsExactly("pool-1", "pool-2");
    browser.type("#name", "PO*-*");
    assertThat(browser.text("#shown")).isEqualTo("3 threads, 2 stacks");
    browser.click("button[value=RUNNABLE]");
    assertThat(browser.texts(".title")).containsExactly("pool-3");
    browser.type("#name", "main");
    assertThat(browser.text("#empty")).isEqualTo("No thread matches.");
    browser.click("button[value=RUNNABLE]");
    browser.type("#name", "");
    browser.type("#frame", "libz");
    assertThat(browser.texts(".title")).containsExactly("pool-3");
  }

  @Test
  void valuesAreTextUnderTheirFramesAndCanBeSearched() throws IOException {
    for (String sql : List.of("\"SELECT 1\"", "\"<img src=x>\"")) {
      Values.Scope query =
          new Values.Scope("app.Dao.query", List.of(new Values.Variable("sql", sql)));
      Values values = new Values(List.of(new Values.Scope("app.Dao.read", List.of()), query));
      Location thread =
          thread("web-" + sql.length(), sql.length()).withProperties(values.toProperties());
      add(thread, WAITING, zlib("read"), java("app.Dao.read"), java("app.Dao.query"));
    }
    open();

    assertThat(browser.texts(".frame:nth-child(3) + .value"))
        .containsExactly("sql = \"SELECT 1\"", "sql = \"<img src=x>\"");
    browser.type("#frame", "select");
    assertThat(browser.texts(".title")).containsExactly("web-10");
    assertThat(browser.texts("mark")).containsExactly("sql = \"SELECT 1\"");
  }

  @Test
  void aPoolComesFirstAndLeadsToItsHolders() throws IOException {
    add(
        thread("waiter", 1).withProperties(Map.of(Pool.awaitedKey(0), "true")),
        WAITING,
        java("app.Dao.open"));
    add(
        thread("holder", 2).withProperties(Map.of(Pool.heldKey(0), "true")),
        WAITING,
        java("app.Dao.query"));
    facts = new Pool.Stock("HikariCP", "<b>", 3, 3, 2).toProperties(0);
    open();

    assertThat(browser.text("#findings .pool"))
        .contains("HikariCP \"<b>\" has lent 3 of 3, and 1 thread waits: waiter")
        .contains("held by 1 thread in app.Dao.query(App.java:7): holder", "2 probably leaked");
    browser.click("#findings .pool div a");
    assertThat(browser.texts(".target .title")).containsExactly("holder");
  }

  @Test
  void nativeFramesFoldButGapsDoNot() throws IOException {
    Frame gap = Frame.gap("cut");
    add(thread("a", 1), RUNNABLE, zlib("crc"), zlib("deflate"), gap, java("A.b"), zlib("start"));
    open();

    assertThat(browser.texts(".frame"))
        .containsExactly(
            "crc deflate.c:41, libz.so.1",
            "deflate deflate.c:41, libz.so.1",
            "[gap: cut] ",
            "A.b App.java:7");
    browser.click("#fold");
    assertThat(browser.texts(".frame")).containsExactly("[gap: cut] ", "A.b App.java:7");
    browser.click("summary");
    assertThat(browser.texts(".frame")).hasSize(4);
  }

  @Test
  void aDeadlockComesFirst() throws IOException {
    open(deadlock(), "html");

    assertThat(browser.texts("#findings li"))
        .singleElement()
        .asString()
        .contains("Deadlock of 2 threads", "left waits for monitor app.Cache@abc, held by right");
    assertThat(browser.texts(".title")).containsExactly("left", "right", "idle");
  }

  @Test
  void aCrashComesFirstWithItsCause() throws IOException {
    add(thread("other", 1), RUNNABLE, java("app.A.go"));
    add(
        thread("zip", 2)
            .withProperties(
                Map.of(Troubles.CRASHED, "SIGSEGV", Troubles.CRASH_DETAILS, "cause: none\npc=0x0")),
        ThreadState.UNKNOWN,
        zlib("deflate"));
    open();

    assertThat(browser.text("#findings")).isEqualTo("Crashed: zip, with SIGSEGV");
    assertThat(browser.texts(".remark"))
        .containsSequence("crashed: SIGSEGV", "cause: none", "pc=0x0");
    assertThat(browser.texts(".title")).containsExactly("zip", "other");
  }

  @Test
  void aStallShowsEachStackOfAThreadWithItsShare() throws IOException {
    int late =
        definitions.location(thread("late", 1).withProperties(Map.of("stall.not-stopped", "true")));
    for (String method : List.of("app.A.spin", "app.A.spin", "app.B.spin")) {
      int stack = definitions.stack(List.of(java(method)));
      samples.add(new Sample(Examples.START, late, stack, 1, RUNNABLE, Examples.SPAN, 77));
    }
    open();

    assertThat(browser.text("#findings")).isEqualTo("Held up the safepoint: late");
    assertThat(browser.text("#shown")).isEqualTo("1 thread, 2 stacks");
    assertThat(browser.texts(".remark"))
        .contains("here in 2 of 3 samples", "here in 1 of 3 samples", "carries virtual thread #77")
        .anyMatch(remark -> remark.contains(Examples.SPAN.traceId()));
  }

  @Test
  void oddNamesStayText() throws IOException {
    open(Examples.named(Event.SNAPSHOT, Examples.ODD_NAMES), "html");

    assertThat(browser.texts(".title"))
        .hasSameSizeAs(Examples.ODD_NAMES)
        .containsAll(Examples.ODD_NAMES.subList(0, 5))
        .contains("emoji 😀 é", "nul\\u0000byte");
  }

  @Test
  void among2000ThreadsALinkLeadsToTheOwnerPastAFilter() throws IOException {
    for (int id = 1; id <= 2000; id++) {
      Location thread = thread("worker-" + id + "-x", id);
      add(
          id <= 1000
              ? waiting(thread, thread("worker-" + (1000 + id) + "-x", 1000 + id), false)
              : thread,
          id <= 1000 ? BLOCKED : RUNNABLE,
          zlib("deflate"),
          java("app.Job" + id + ".run"),
          java("java.lang.Thread.run"));
    }
    open();
    assertThat(browser.text("#shown")).isEqualTo("2,000 threads, 2,000 stacks");

    browser.type("#name", "-900-");
    browser.click(".group .remark a");

    assertThat(browser.text(".group.target"))
        .contains("worker-1900-x", "app.Job1900.run", "holds up worker-900-x");
    assertThat(
            browser
                .evaluate("document.querySelector('.target').getBoundingClientRect().top")
                .getAsInt())
        .isBetween(50, 200);

    browser.evaluate("scrollTo(0, document.body.scrollHeight)");
    String moreAreShown =
        """
        new Promise(function check(done) {
          const title = document.querySelector('.group:nth-child(41) .title');
          title ? done(title.textContent) : setTimeout(check, 20, done);
        })
        """;
    assertThat(browser.evaluate(moreAreShown).getAsString()).isEqualTo("worker-1940-x");

    browser.evaluate("scrollTo(0, 0)");
    browser.click("#earlier");
    assertThat(browser.text(".group:first-child .title")).isEqualTo("worker-1001-x");
  }

  @Test
  void aCardCopiesAsItsWholeStackAndEveryThread() throws IOException {
    for (int id = 1; id <= 20; id++) {
      add(thread("pool-1-thread-" + id, id), WAITING, deepStack());
    }
    open();
    assertThat(browser.text(".members")).isEqualTo("pool-1-thread-* ×20");
    browser.evaluate(
        "addEventListener('copy', event => window.copied ="
            + " event.clipboardData.getData('text/plain'))");

    browser.click(".copy");
    String copied = browser.evaluate("window.copied").getAsString();
    assertThat(copied.lines()).hasSize(1 + 300);
    assertThat(copied)
        .startsWith("\"pool-1-thread-1\", ")
        .contains("\"pool-1-thread-20\" WAITING\n\tat app.Deep.at0(App.java:7)\n")
        .endsWith("\tnative start (deflate.c:41, libz.so.1)\n");

    browser.evaluate(
        "(window.copied = '', getSelection().selectAllChildren(document.querySelector('.group')))");
    browser.pressWithControl("c");
    assertThat(browser.evaluate("window.copied").getAsString()).isEqualTo(copied);
  }

  @Test
  void theFiltersApplyAfterBackAndReload() throws IOException {
    open(deadlock(), "html");
    browser.type("#name", "t");
    browser.click("button[value=BLOCKED]");
    browser.type("#frame", "left.go");

    leaveAndComeBack();
    assertThat(browser.texts(".title")).containsExactly("left");
    browser.reload();
    assertThat(valueOf("frame")).isEqualTo("left.go");
    assertThat(browser.texts(".title")).containsExactly("left");
    browser.back();
    assertThat(browser.texts(".title")).containsExactly("left", "right");
    assertThat(valueOf("frame")).isEmpty();
  }

  @Test
  void aMatchDeepInAStackIsMarkedAndInViewAndCountsAndFindingsFollow() throws IOException {
    add(waiting(thread("left", 1), thread("right", 2), false), BLOCKED, java("app.Left.go"));
    add(thread("right", 2), RUNNABLE, java("app.Right.go"));
    add(thread("deep", 3), RUNNABLE, deepStack());
    open();
    assertThat(browser.text("#findings")).startsWith("right holds up");

    for (String frame : List.of("Deep.at200", "start")) {
      browser.type("#frame", frame);
      assertThat(browser.text("mark")).endsWith(frame);
      String seen =
          "(box => document.elementFromPoint(box.x + 4, box.y +"
              + " 4)?.tagName)(document.querySelector('mark').getBoundingClientRect())";
      assertThat(browser.evaluate(seen).getAsString()).isEqualTo("MARK");
    }
    assertThat(browser.texts("#states button")).containsExactly("runnable 1", "blocked 0");
    assertThat(browser.text("#findings")).isEmpty();
  }

  @Test
  void aMalformedPatternIsAnErrorAndAnIdFindsItsThread() throws IOException {
    open(deadlock(), "html");
    browser.type("#name", "/(/");
    assertThat(browser.text("#empty")).startsWith("Not a regular expression: /(/");

    for (String id : List.of("2", "nid=0x2", "#1002")) {
      browser.type("#name", id);
      assertThat(browser.texts(".title")).containsExactly("right");
    }
  }

  @Test
  void onAPhoneALinkToAHolderShowsItsTitle() throws IOException {
    add(waiting(thread("left", 1), thread("right", 2), false), BLOCKED, deepStack());
    add(thread("right", 2), RUNNABLE, deepStack());
    open();
    onAPhone(
        () -> {
          browser.click("#findings a");
          String seen =
              "(box => document.elementFromPoint(box.x + 4, box.y +"
                  + " 4).textContent)(document.querySelector('.target"
                  + " .title').getBoundingClientRect())";
          assertThat(browser.evaluate(seen).getAsString()).isEqualTo("right");
        });
  }

  @Test
  void aHundredThousandVirtualThreadsFoldIntoOneCardBesideTheOneThatHoldsALock()
      throws IOException {
    Frame parked = java("app.Request.await");
    for (int id = 1; id <= 10_000; id++) {
      add(Virtual.PLAIN.toLocation("", 0, 5000 + id), WAITING, parked);
    }
    int shared = definitions.location(Virtual.PLAIN.toLocation("", 0, 0));
    samples.append(Examples.START, shared, definitions.stack(List.of(parked)), 90_000, WAITING);
    Location holder = new Virtual("carrier", "it holds a monitor").toLocation("job", 7, 77);
    add(holder, WAITING, parked);
    add(thread("carrier", 7), RUNNABLE, java("app.Carrier.run"));
    add(waiting(thread("waiter", 8), holder, false), BLOCKED, java("app.Left.go"));
    open();

    assertThat(browser.texts(".title"))
        .containsExactly("job", "waiter", "100,000 virtual threads", "carrier");
    assertThat(browser.texts(".thread")).containsExactly("(unnamed virtual threads) ×100,000");
    assertThat(browser.texts(".remark"))
        .contains("holds up waiter", "pinned, because it holds a monitor");
    assertThat(browser.text("#shown, #facts"))
        .contains("100,003 threads ·", "100,003 threads, 4 stacks");
  }

  static Recording deadlock() {
    ThreadViewTest made = new ThreadViewTest();
    made.add(thread("idle", 3), WAITING, java("app.Idle.rest"));
    made.add(waiting(thread("left", 1), thread("right", 2), true), BLOCKED, java("app.Left.go"));
    made.add(waiting(thread("right", 2), thread("left", 1), true), BLOCKED, java("app.Right.go"));
    return made.snapshot();
  }

  private static Frame[] deepStack() {
    return IntStream.range(0, 300)
        .mapToObj(depth -> depth < 299 ? java("app.Deep.at" + depth) : zlib("start"))
        .toArray(Frame[]::new);
  }

  private static Location waiting(Location thread, Location owner, boolean deadlocked) {
    Waits waits = new Waits(LOCK, Waits.Owner.of(owner), List.of(), deadlocked, "", "", "");
    return thread.withProperties(waits.toProperties());
  }

  private void add(Location thread, ThreadState state, Frame... leafFirst) {
    int stack = definitions.stack(List.of(leafFirst));
    samples.append(Examples.START, definitions.location(thread), stack, 1, state);
  }

  private Recording snapshot() {
    return new Recording(
        Examples.header(Event.SNAPSHOT, "", List.of()).withProperties(facts),
        definitions.build(),
        samples);
  }

  private void open() throws IOException {
    open(snapshot(), "html");
  }
}
