package io.stackweave.otel;

import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.RecordedCapture;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Captures whose content is known, and exporters that need no probe. */
final class Fixtures {
  static final long START = 1_800_000_000_000_000_000L;
  static final long SECOND = 1_000_000_000;

  private Fixtures() {}

  static ProfileExporter exporter(String endpoint, String... namesAndValues) {
    Settings settings =
        Settings.empty().with("export.endpoint", endpoint).with("export.timeout", "60s");
    for (int i = 0; i < namesAndValues.length; i += 2) {
      settings = settings.with("export." + namesAndValues[i], namesAndValues[i + 1]);
    }
    Stackweave idle =
        (Stackweave)
            Proxy.newProxyInstance(
                Fixtures.class.getClassLoader(),
                new Class<?>[] {Stackweave.class},
                (proxy, method, arguments) -> null);
    return ProfileExporter.create(idle, settings, Map.of("service.name", "shop"));
  }

  /** One mixed stack: 3 counts under a span, and 4 under none. */
  static Capture known(long id, Event event) {
    Mapping library =
        new Mapping(
            "libz.so.1",
            "/lib/libz.so.1",
            "ab12",
            "cd34",
            0x7f0000001000L,
            0x7f0000002000L,
            0x1000);
    Definitions.Builder definitions = new Definitions.Builder();
    int stack =
        definitions.stack(
            List.of(
                new Frame(
                    new Region("deflate", "deflate", library),
                    new SourceCodeLocation("deflate.c", 41),
                    FrameKind.NATIVE,
                    false,
                    -1,
                    0,
                    0x7f0000001234L),
                java("app.Größe.pack", 20, true),
                java("app.Main.main", 8, false)));
    Samples samples = new Samples();
    samples.add(new Sample(START, 0, stack, 3, ThreadState.UNKNOWN, new SpanLink(-2, 1, 0xabc), 0));
    samples.add(new Sample(START + 1, 0, stack, 4, ThreadState.UNKNOWN, null, 0));
    return capture(id, event, definitions, samples);
  }

  /** One count in each of many stacks, which no other capture has. */
  static Capture distinct(long id, int stacks) {
    Definitions.Builder definitions = new Definitions.Builder();
    Samples samples = new Samples();
    for (int i = 0; i < stacks; i++) {
      Frame frame = java("app.generated.".repeat(4) + "Class" + id + ".method" + i, 1, false);
      samples.append(START + i, 0, definitions.stack(List.of(frame)), 1, ThreadState.RUNNABLE);
    }
    return capture(id, Event.CPU, definitions, samples);
  }

  static void await(Object subject, BooleanSupplier condition) {
    long deadline = System.nanoTime() + Duration.ofSeconds(90).toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError(
            "Gave up on " + (subject instanceof ProfileExporter it ? it.status() : subject));
      }
      LockSupport.parkNanos(Duration.ofMillis(25).toNanos());
    }
  }

  static void awaitEmptyQueue(ProfileExporter exporter) {
    await(exporter, () -> exporter.queued() == 0);
  }

  static String awaitError(ProfileExporter exporter) {
    await(exporter, () -> !exporter.lastError().isEmpty());
    return exporter.lastError();
  }

  private static Capture capture(
      long id, Event event, Definitions.Builder definitions, Samples samples) {
    definitions.location(new Location("worker", 101, 21, true, 5, -1, Map.of()));
    Header header =
        new Header(
            id,
            new InterruptGenerator(event, 10_000_000),
            START + id * SECOND,
            SECOND,
            0,
            -1,
            "",
            List.of(),
            "shop-1",
            4711,
            "Test VM 17");
    return new RecordedCapture(new Recording(header, definitions.build(), samples));
  }

  private static Frame java(String name, int line, boolean inlined) {
    return new Frame(
        Region.named(name),
        new SourceCodeLocation("App.java", line),
        FrameKind.COMPILED,
        inlined,
        0,
        4,
        0);
  }
}
