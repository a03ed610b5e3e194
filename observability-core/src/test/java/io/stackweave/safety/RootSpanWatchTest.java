package io.stackweave.safety;

import static io.stackweave.safety.Scenes.await;
import static io.stackweave.safety.Scenes.options;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.Stackweave;
import io.stackweave.internal.bridge.CurrentSpans;
import io.stackweave.internal.bridge.RootSpanWatch;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.testing.Jdk;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class RootSpanWatchTest {
  private static final int REQUESTS = 40;

  /** A span that gets its name after its thread has left it, as a server's does. */
  private static final class Root {
    final String trace;
    volatile @Nullable String name;

    Root(long id) {
      trace = HexFormat.of().toHexDigits(0L) + HexFormat.of().toHexDigits(id);
    }
  }

  private static final class Tracer implements RootSpanWatch.Spans {
    final AtomicInteger named = new AtomicInteger();

    @Override
    public String traceId(Object span) {
      return ((Root) span).trace;
    }

    @Override
    public boolean isNamedRoot(Object span) {
      return true;
    }

    @Override
    public @Nullable String finalName(Object span) {
      String name = ((Root) span).name;
      named.addAndGet(name == null ? 0 : 1);
      return name;
    }
  }

  @TestFactory
  Stream<DynamicTest> rootSpans() {
    return Checks.in(Jdk.JDK17, RootSpanWatchTest.class);
  }

  @Check
  static void eachTraceCountsOnceAndHasItsFinalName(Stackweave stackweave) throws Exception {
    Tracer tracer = new Tracer();
    RootSpanWatch watch = new RootSpanWatch(tracer);
    // As when the agent and the starter both hook the API.
    Tracer second = new Tracer();
    RootSpanWatch twin = new RootSpanWatch(second);
    CurrentSpans current = new CurrentSpans();
    watch.entered(new Root(-1));
    assertThat(isWatching()).isFalse();

    long id = stackweave.start(options("event=wall interval=2ms duration=10m"));
    for (int request = 1; request <= REQUESTS; request++) {
      Root root = new Root(request);
      current.set(root.trace, "00000000000000aa");
      watch.entered(root);
      watch.entered(root);
      twin.entered(root);
      Thread.sleep(10);
      current.clear();
      root.name = request % 2 == 0 ? "GET /even" : "GET /ödd\n";
    }
    await("the names", () -> Math.min(tracer.named.get(), second.named.get()) >= REQUESTS);
    Capture capture = stackweave.stop(id);

    assertThat(RecordedCapture.recordingOf(capture).vitals().increase(Counter.REQUESTS))
        .hasValue(REQUESTS);
    assertThat(capture.render("json"))
        .contains("\"rootSpan\":\"GET /even\"")
        .containsPattern("\"rootSpan\":\"GET /(ö|\\\\u00f6)dd \"");
    await("the thread to end", () -> !isWatching());
  }

  private static boolean isWatching() {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().equals("stackweave-spans"));
  }
}
