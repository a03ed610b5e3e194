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
import io.stackweave.internal.definitions.Waits;
import io.stackweave.internal.output.Examples;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ThreadViewTest extends PageTest {
  private static final Waits.Lock LOCK = new Waits.Lock(Waits.Kind.MONITOR, 0xabc, "app.Cache");

  private final Definitions.Builder definitions = new Definitions.Builder();
  private final Samples samples = new Samples();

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
    add(thread("idle", 3), WAITING, java("app.Idle.rest"));
    add(waiting(thread("left", 1), thread("right", 2), true), BLOCKED, java("app.Left.go"));
    add(waiting(thread("right", 2), thread("left", 1), true), BLOCKED, java("app.Right.go"));
    open();

    assertThat(browser.texts("#findings li"))
        .singleElement()
        .asString()
        .contains("Deadlock of 2 threads", "left waits for monitor app.Cache@abc, held by right");
    assertThat(browser.texts(".title")).containsExactly("left", "right", "idle");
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
    browser.click(".group a");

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

  private static Location waiting(Location thread, Location owner, boolean deadlocked) {
    Waits waits = new Waits(LOCK, Waits.Owner.of(owner), List.of(), deadlocked, "", "", "");
    return thread.withProperties(waits.toProperties());
  }

  private void add(Location thread, ThreadState state, Frame... leafFirst) {
    int stack = definitions.stack(List.of(leafFirst));
    samples.append(Examples.START, definitions.location(thread), stack, 1, state);
  }

  private void open() throws IOException {
    open(
        new Recording(Examples.header(Event.SNAPSHOT, "", List.of()), definitions.build(), samples),
        "html");
  }
}
