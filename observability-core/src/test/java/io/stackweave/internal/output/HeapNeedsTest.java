package io.stackweave.internal.output;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeapNeedsTest {
  private static final long MEMORY_LIMIT = 64 << 20;

  @Test
  void everyFormatOf200000StacksIsWrittenInWhatItAsksForAndThatIsWithinTheMemoryLimit() {
    List<String> flags =
        List.of("-Xmx128m", "-Xmn6m", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError");

    assertThat(Jdk.JDK17.main(flags, FullHeap.class).run().lines())
        .hasSize(OutputFormat.values().length + FullHeap.WITH_OPTIONS.size())
        .allSatisfy(
            line ->
                assertThat(Long.parseLong(line.split(" ", -1)[0]))
                    .as(line)
                    .isLessThan(MEMORY_LIMIT));
  }

  /** Before each format, fills the heap up to what that format says that it needs. */
  static final class FullHeap {
    static final List<String> WITH_OPTIONS = List.of("collapsed threads", "html from=1s thread=w*");

    private static final int PIECE = 16 << 10;

    static byte[][] ballast;

    public static void main(String[] args) throws IOException {
      Recording recording = manyStacks();
      for (String format :
          Stream.concat(
                  Stream.of(OutputFormat.values()).map(String::valueOf), WITH_OPTIONS.stream())
              .toList()) {
        long needed = Outputs.heapNeeded(recording, format);
        System.out.println(needed + " " + format);
        System.gc();
        Runtime heap = Runtime.getRuntime();
        long spare = heap.maxMemory() - (heap.totalMemory() - heap.freeMemory()) - needed;
        ballast = new byte[(int) (spare / (PIECE + 20))][PIECE];
        Outputs.write(recording, format, OutputStream.nullOutputStream());
        ballast = null;
      }
    }

    /** 200,000 stacks of 50 threads, in 620,000 calling contexts and 5,000 methods. */
    private static Recording manyStacks() {
      Definitions.Builder definitions = new Definitions.Builder();
      for (int method = 0; method < 5000; method++) {
        definitions.frame(Examples.java("app.orders.Service" + method / 10 + ".step" + method));
      }
      for (int thread = 0; thread < 50; thread++) {
        definitions.location(Examples.thread("worker-" + thread, thread + 1));
      }
      Samples samples = new Samples();
      for (int stack = 0; stack < 200_000; stack++) {
        int context = NO_CONTEXT;
        for (int divisor = 100_000; divisor > 0; divisor /= 10) {
          context = definitions.context(context, stack / divisor % 5000);
        }
        context = definitions.context(definitions.context(context, 1), 2);
        samples.append(
            Examples.START + stack * 50_000L, stack % 50, context, 1, ThreadState.RUNNABLE);
      }
      return new Recording(
          new ProfileBuilder(Event.WALL, 10_000).build().header(), definitions.build(), samples);
    }

    private FullHeap() {}
  }
}
