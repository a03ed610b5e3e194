package io.stackweave.internal.output;

import io.stackweave.Event;
import io.stackweave.Unit;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Makes a profile with an interval of 10 ms, a sample at a time. */
public final class ProfileBuilder {
  private static final long MILLI = 1_000_000;

  private final Event event;
  private final long durationMillis;
  private final Definitions.Builder definitions = new Definitions.Builder();
  private final Map<String, Integer> threads = new HashMap<>();
  private final Samples samples = new Samples();

  public ProfileBuilder(Event event, long durationMillis) {
    this.event = event;
    this.durationMillis = durationMillis;
  }

  /** Threads get the tids from 100 on. */
  public ProfileBuilder add(
      String thread, double millis, long weight, ThreadState state, List<Frame> leafFirst) {
    int location =
        threads.computeIfAbsent(
            thread, name -> definitions.location(Examples.thread(name, 100 + threads.size())));
    long time = Examples.START + Math.round(millis * MILLI);
    samples.append(time, location, definitions.stack(leafFirst), weight, state);
    return this;
  }

  /** A running Java thread's sample. */
  public ProfileBuilder add(String thread, double millis, long weight, String... leafFirst) {
    return add(thread, millis, weight, ThreadState.RUNNABLE, Examples.inJavaThread(leafFirst));
  }

  public Recording build() {
    InterruptGenerator generator =
        new InterruptGenerator(event, event.unit() == Unit.BYTES ? 512 << 10 : Examples.PERIOD);
    Header header =
        new Header(
            1,
            generator,
            Examples.START,
            durationMillis * MILLI,
            0,
            -1,
            "",
            List.of(),
            "box",
            42,
            "VM");
    return new Recording(header, definitions.build(), samples);
  }

  /** Ten seconds of six threads in two pools, which run, sleep and idle at random. */
  public static Recording randomWall(long seed) {
    Random random = new Random(seed);
    ProfileBuilder profile = new ProfileBuilder(Event.WALL, 10_000);
    for (int thread = 0; thread < 6; thread++) {
      String name = (thread < 3 ? "http-" : "batch job ") + thread;
      for (double millis = random.nextDouble() * 10; millis < 10_000; ) {
        int weight = random.nextBoolean() ? 1 : 1 + random.nextInt(80);
        String caller = "app.Job.step" + random.nextInt(3);
        String leaf =
            random.nextInt(5) == 0
                ? "java.util.concurrent.ThreadPoolExecutor.getTask"
                : "app.Work.part" + random.nextInt(6);
        profile.add(name, millis, weight, leaf, caller, "java.lang.Thread.run");
        millis += weight * 10 + random.nextDouble();
      }
    }
    return profile.build();
  }
}
