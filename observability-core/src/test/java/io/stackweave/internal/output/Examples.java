package io.stackweave.internal.output;

import io.stackweave.Event;
import io.stackweave.internal.definitions.ClassOrigin;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Recordings for the formats' tests. */
public final class Examples {
  public static final long START = 1_700_000_000_000_000_000L;
  public static final long PERIOD = 10_000_000;
  public static final SpanLink SPAN = new SpanLink(0x8af7651916cd43ddL, 0x48eb211c80319cL, -1);
  public static final Mapping ZLIB =
      new Mapping("libz.so.1", "/lib/libz.so.1", "1f95", "77ab", 0x7f00_0000_3000L, -4096, 0x3000);

  /** Names that have broken out of their place in some format. */
  public static final List<String> ODD_NAMES =
      List.of(
          "say \"hi\" 'there'",
          "</script><script>document.title='ran'</script>",
          "<!--<script>",
          "<img src=x onerror=\"document.title='ran'\">",
          "a;b 7",
          "two\nlines\r\u2028",
          "nul\0byte",
          "lone\ud83d and \ude00",
          "emoji 😀 é",
          "back\\slash \\u0041 \\u+",
          "{{body}} $1 %s",
          "");

  private Examples() {}

  public static Frame java(String name, int line, FrameKind kind, boolean inlined) {
    Region region = new Region(name, name + "()V", null);
    int tier = kind == FrameKind.COMPILED ? 4 : 0;
    SourceCodeLocation source = new SourceCodeLocation("App.java", line);
    return new Frame(region, source, kind, inlined, line < 0 ? -1 : 2 * line, tier, 0);
  }

  /**
   * The package {@code lib} is a library's. Others have no origin, as in a file of another tool.
   */
  public static Frame java(String name) {
    Frame frame = java(name, 7, FrameKind.COMPILED, false);
    return name.startsWith("lib.")
        ? frame.withOrigin(new ClassOrigin(ClassOrigin.Owner.LIBRARY, "lib.jar"))
        : frame;
  }

  public static Frame zlib(String name) {
    SourceCodeLocation source = new SourceCodeLocation("/src/deflate.c", 41);
    Region region = new Region(name, name, ZLIB);
    return new Frame(region, source, FrameKind.NATIVE, false, -1, 0, ZLIB.start() + 0x123);
  }

  public static Frame in(String library, String function) {
    Region region =
        new Region(function, function, new Mapping(library, "/lib/" + library, "", "", 1, 2, 0));
    return new Frame(region, SourceCodeLocation.UNKNOWN, FrameKind.NATIVE, false, -1, 0, 1);
  }

  /** Java methods, leaf first, above the frames that start a Java thread. */
  public static List<Frame> inJavaThread(String... methods) {
    List<Frame> stack = new ArrayList<>(Stream.of(methods).map(Examples::java).toList());
    stack.add(Frame.stub("call_stub"));
    Stream.of("JavaCalls::call_helper", "thread_entry", "Thread::call_run", "thread_native_entry")
        .forEach(function -> stack.add(in("libjvm.so", function)));
    stack.addAll(List.of(in("libc.so.6", "start_thread"), in("libc.so.6", "clone3")));
    return stack;
  }

  public static Location thread(String name, int tid) {
    return new Location(name, tid, tid + 1000L, true, 5, -1, Map.of());
  }

  public static Header header(Event event, String reason, List<String> notes) {
    long period = event == Event.SNAPSHOT ? 0 : PERIOD;
    InterruptGenerator generator = new InterruptGenerator(event, period);
    long cpu = event == Event.CPU ? 25 * PERIOD : -1;
    return new Header(3, generator, START, 100 * PERIOD, 2, cpu, reason, notes, "box", 42, "VM 17");
  }

  /** Twenty counts, in two threads. The version 1 archive holds it, so it must stay as it is. */
  public static Recording profile() {
    Definitions.Builder definitions = new Definitions.Builder();
    int main = definitions.location(thread("main", 43));
    int worker =
        definitions.location(new Location("zip 😀\0", 44, 0, false, 0, 99, Map.of("k", "v")));
    Frame root = java("app.Main.run", 3, FrameKind.INTERPRETED, false);
    Frame jni = java("app.Zip.pack", SourceCodeLocation.NATIVE_METHOD, FrameKind.COMPILED, false);
    int deflate = definitions.stack(List.of(zlib("deflate"), jni, root));
    int inlined =
        definitions.stack(List.of(java("app.Sum.add", 9, FrameKind.COMPILED, true), root));
    int plain =
        definitions.stack(List.of(java("app.Sum.add", 8, FrameKind.INTERPRETED, false), root));
    int gap = definitions.stack(List.of(Frame.stub("call_stub"), Frame.gap("cut")));
    Samples samples = new Samples();
    samples.add(new Sample(START + 5 * PERIOD, worker, gap, 1, ThreadState.WAITING, null, 0));
    samples.add(new Sample(START, main, deflate, 10, ThreadState.RUNNABLE, SPAN, 0));
    samples.add(new Sample(START + 10 * PERIOD, main, inlined, 4, ThreadState.RUNNABLE, null, 77));
    samples.add(new Sample(START + 14 * PERIOD, main, plain, 3, ThreadState.RUNNABLE, null, 0));
    samples.add(new Sample(START + 50 * PERIOD, main, plain, 2, ThreadState.RUNNABLE, null, 0));
    return new Recording(
        header(Event.CPU, "load test", List.of("A note.")), definitions.build(), samples);
  }

  /** For each name, a thread that is in a method, with the name in every place that has text. */
  public static Recording named(Event event, List<String> names) {
    Definitions.Builder definitions = new Definitions.Builder();
    Samples samples = new Samples();
    for (String name : names) {
      Location thread = thread(name, 100 + samples.size()).withProperties(Map.of(name, name));
      Region region = new Region(name, name, new Mapping(name, name, name, name, 1, 2, 3));
      Frame frame =
          new Frame(region, new SourceCodeLocation(name, 1), FrameKind.NATIVE, false, -1, 0, 1);
      int context = definitions.stack(List.of(frame, java("app.Main.run")));
      samples.append(START, definitions.location(thread), context, 1, ThreadState.RUNNABLE);
    }
    return new Recording(
        header(event, String.join("", names), names), definitions.build(), samples);
  }

  /** A random tree, with frames, contexts and threads that no sample uses. */
  public static Recording random(long seed, int contexts, int sampleCount) {
    Random random = new Random(seed);
    Definitions.Builder definitions = new Definitions.Builder();
    int frames = 5 + contexts / 4;
    for (int i = 0; i < frames; i++) {
      String name = "f" + random.nextInt(frames);
      FrameKind kind = random.nextBoolean() ? FrameKind.COMPILED : FrameKind.INTERPRETED;
      definitions.frame(i % 3 == 0 ? zlib(name + "_" + i) : java(name, i - 2, kind, i % 5 == 0));
    }
    int size = 0;
    while (size < contexts) {
      size =
          Math.max(
              size, 1 + definitions.context(random.nextInt(size + 1) - 1, random.nextInt(frames)));
    }
    int threads = 1 + random.nextInt(3);
    for (int id = 0; id <= threads; id++) {
      definitions.location(thread("thread-" + id, id - 1));
    }
    long[] clocks = new long[threads];
    Samples samples = new Samples();
    while (samples.size() < sampleCount) {
      int thread = random.nextInt(threads);
      clocks[thread] += random.nextInt(3) * 1000L;
      samples.add(
          new Sample(
              START + clocks[thread],
              thread,
              random.nextInt(contexts),
              random.nextBoolean() ? 1 : 1 + random.nextInt(1000),
              oneOf(ThreadState.values(), random),
              random.nextInt(4) == 0
                  ? new SpanLink(random.nextLong(), -1, random.nextLong())
                  : null,
              random.nextInt(4) == 0 ? random.nextInt(1000) : 0));
    }
    Event event = oneOf(Event.values(), random);
    return new Recording(header(event, "", List.of()), definitions.build(), samples);
  }

  private static <T> T oneOf(T[] choices, Random random) {
    return choices[random.nextInt(choices.length)];
  }
}
