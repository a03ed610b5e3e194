package io.stackweave.internal.store.history;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Periods of 10 s whose content is known: number n has one sample a second, in the frame pn. */
final class Periods {
  static final long SECOND = 1_000_000_000;
  static final long ORIGIN = 1_800_000_000 * SECOND;

  private Periods() {}

  static Recording of(Event event, long pid, int number) {
    Definitions.Builder definitions = new Definitions.Builder();
    definitions.location(new Location("worker", 101, 21, true, 5, -1, Map.of()));
    int stack = definitions.stack(List.of(Frame.stub("p" + number), Frame.stub("main")));
    long start = ORIGIN + number * 10L * SECOND;
    Samples samples = new Samples();
    IntStream.range(0, 10)
        .forEach(at -> samples.append(start + at * SECOND, 0, stack, 1, ThreadState.RUNNABLE));
    InterruptGenerator generator = new InterruptGenerator(event, SECOND);
    return new Recording(
        new Header(0, generator, start, 10 * SECOND, 0, -1, "", List.of(), "shop/1", pid, "VM"),
        definitions.build(),
        samples);
  }

  /** With a retention of one minute. */
  static HistorySettings settings(Path folder, long sizeBytes) {
    return new HistorySettings(folder, sizeBytes, Duration.ofMinutes(1), 1 << 20, "stackweave.");
  }

  /** Writes a run's CPU periods with the numbers from one up to before the other. */
  static HistoryFolder write(Path folder, long sizeBytes, long pid, int from, int to)
      throws IOException {
    HistoryFolder run = new HistoryFolder(settings(folder, sizeBytes));
    for (int number = from; number < to; number++) {
      run.write(of(Event.CPU, pid, number));
    }
    return run;
  }

  /** The periods that a recording has samples of. */
  static List<String> in(Recording recording) {
    return recording.samples().stream()
        .map(sample -> recording.definitions().frame(sample.context()).name())
        .distinct()
        .toList();
  }
}
