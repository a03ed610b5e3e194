package io.stackweave.internal.output.diff;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.ProfileBuilder;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DiffTest {
  @Test
  void comparesRatesSoLengthAndIntervalDoNotMatter() {
    Recording before = cpu(10, 10, Map.of("parse;main", 100, "same;main", 200, "gone;main", 50));
    Recording after = cpu(20, 5, Map.of("parse;main", 1600, "same;main", 800, "new\n;main", 40));
    assertThat(new DiffTable(new Comparison(before, after), false).text(20))
        .isEqualTo(
            """
            Milliseconds of cpu time per second, in each method itself
            before     350.0 in all, from 350 samples in 10.0 s, 0 lost
            after      610.0 in all, from 2,440 samples in 20.0 s, 0 lost

            Grew
               change    before     after
               +300.0     100.0     400.0  parse
                +10.0       0.0      10.0  new\\n

            Shrank
               change    before     after
                -50.0      50.0       0.0  gone
            """);
    assertThat(new DiffTable(new Comparison(before, after), false).text(1))
        .contains("parse\n   and 1 more\n");
  }

  @Test
  void totalsCountRecursionOnceAndMatchLambdasAcrossRuns() {
    Recording before = cpu(1, 10, Map.of("f;f;A$$Lambda$7/0x00007f3a0c000a08.run", 10));
    Recording after = cpu(1, 10, Map.of("f;f;f;A$$Lambda/0x00007f99d4001200.run", 30));
    assertThat(new DiffTable(new Comparison(before, after), true).text(20))
        .endsWith(
            """
               +200.0     100.0     300.0  f (with 1 more frame)

            Shrank: nothing
            """);
  }

  @Test
  void plumbingAndGapsHaveNoRowAndNoiseIsMarkedAndComesLast() {
    String start = ";call_stub;thread_entry;start_thread;clone3";
    Recording before = cpu(10, 10, Map.of("big" + start, 1000, "new" + start, 1, "[gap: cut]", 10));
    Recording after =
        cpu(10, 10, Map.of("big" + start, 1060, "new" + start, 41, "[gap: cut]", 500));
    assertThat(new DiffTable(new Comparison(before, after), true).text(20))
        .endsWith(
            """
            # Stacks that end in a gap have no row: 10.0 before, 500.0 after

            Grew
               change    before     after
                +40.0       1.0      41.0  new
            ~   +60.0    1000.0    1060.0  big

            Shrank: nothing

            ~ marks a change that is within sampling noise
            """);
  }

  @Test
  void aChainThatChangesAsOneIsOneRowUnderItsDeepestOwnMethod() {
    Comparison comparison = new Comparison(served(600), served(100));

    assertThat(new DiffTable(comparison, true).text(20))
        .endsWith(
            """
            Shrank
               change    before     after
               -500.0     600.0     100.0  app.Prices.find -> Db.query, from Web.get (with 31 more frames)
            """);
    assertThat(new DiffTable(comparison, false).text(20))
        .contains(
            """
            By the application's calls
               change    before     after
               -500.0     600.0     100.0  app.Prices.find -> lib.Db.query
            """);
  }

  /** A server's thirty wrappers around one slow request and one steady one. */
  private static Recording served(int slow) {
    ProfileBuilder profile = new ProfileBuilder(Event.CPU, 10_000);
    Map.of("lib.Db.scan lib.Db.query app.Prices.find app.Web.get", slow, "app.Web.list", 300)
        .forEach(
            (request, weight) -> {
              Stream<String> wrappers =
                  IntStream.range(0, 30).mapToObj(id -> "lib.Valve.invoke" + id);
              profile.add(
                  "http",
                  0,
                  weight,
                  Stream.concat(Stream.of(request.split(" ")), wrappers).toArray(String[]::new));
            });
    return profile.build();
  }

  @Test
  void bytesAreComparedInMegabytes() {
    Recording before = recording(Event.ALLOC, 2, 1, Map.of("grow", 100 << 20));
    Recording after = recording(Event.ALLOC, 4, 1, Map.of("grow", 600 << 20));
    assertThat(new DiffTable(new Comparison(before, after), false).text(20))
        .contains(
            "Megabytes of alloc memory per second",
            "from 600 MB",
            "+100.0      50.0     150.0  grow");
  }

  @Test
  void refusesCapturesOfDifferentEvents() {
    Recording wall = recording(Event.WALL, 1, 10, Map.of());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Comparison(cpu(1, 10, Map.of()), wall))
        .withMessageContaining("Cannot compare cpu with wall");
  }

  private static Recording cpu(int seconds, int intervalMillis, Map<String, Integer> stacks) {
    return recording(Event.CPU, seconds, intervalMillis, stacks);
  }

  private static Recording recording(
      Event event, int seconds, int intervalMillis, Map<String, Integer> leafFirstStacks) {
    Definitions.Builder definitions = new Definitions.Builder();
    int thread = definitions.location(new Location("main", 1, 1, false, 5, -1, Map.of()));
    Samples samples = new Samples();
    leafFirstStacks.forEach(
        (stack, count) -> {
          int context = definitions.stack(Stream.of(stack.split(";")).map(Frame::stub).toList());
          samples.append(0, thread, context, count, ThreadState.RUNNABLE);
        });
    InterruptGenerator generator = new InterruptGenerator(event, intervalMillis * 1_000_000L);
    return new Recording(
        new Header(1, generator, 0, seconds * 1_000_000_000L, 0, -1, "", List.of(), "", 1, ""),
        definitions.build(),
        samples);
  }
}
