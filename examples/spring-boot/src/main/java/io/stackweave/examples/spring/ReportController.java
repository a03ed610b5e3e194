package io.stackweave.examples.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import io.opentelemetry.api.trace.Span;
import java.time.Duration;
import java.util.Random;
import java.util.stream.Collectors;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Requests whose time goes into zstd, through JNI, or into waiting. */
@RestController
class ReportController {
  private static final int QUICK_LEVEL = 9;
  private static final int SLOW_LEVEL = 19;
  private static final Duration SLOW_REQUEST = Duration.ofMillis(2500);
  private static final Duration WAREHOUSE_DELAY = Duration.ofSeconds(1);

  private final byte[] report =
      new Random(1)
          .ints(40_000, 0, 5000)
          .mapToObj(order -> "order " + order + ", amount " + order % 97)
          .collect(Collectors.joining("\n"))
          .getBytes(UTF_8);

  record Result(String traceId, long bytesIn, long bytesOut) {}

  record Stock(String traceId, int items) {}

  @GetMapping(path = "/", produces = "text/plain")
  String index() {
    return """
    /api/compress          compresses a report
    /api/slow              takes 2.5 s, and so fires a trigger
    /api/stock             waits a second for a warehouse, and uses no CPU
    /actuator/stackweave   profiles, thread dumps and triggered captures
    /actuator/metrics      meters, with Stackweave's own among them
    """;
  }

  @GetMapping("/api/compress")
  Result compress() {
    return new Result(traceId(), report.length, Zstd.compress(report, QUICK_LEVEL).length);
  }

  /** Works by the clock, so that it is slow on any machine. */
  @GetMapping("/api/slow")
  Result slow() {
    long start = System.nanoTime();
    long bytesIn = 0;
    long bytesOut = 0;
    while (System.nanoTime() - start < SLOW_REQUEST.toNanos()) {
      bytesIn += report.length;
      bytesOut += Zstd.compress(report, SLOW_LEVEL).length;
    }
    return new Result(traceId(), bytesIn, bytesOut);
  }

  @GetMapping("/api/stock")
  Stock stock() throws InterruptedException {
    return new Stock(traceId(), askWarehouse());
  }

  /** It stands for a call over the network. */
  private static int askWarehouse() throws InterruptedException {
    Thread.sleep(WAREHOUSE_DELAY.toMillis());
    return 17;
  }

  private static String traceId() {
    return Span.current().getSpanContext().getTraceId();
  }
}
