package io.stackweave.internal.output.dump;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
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
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.definitions.properties.Waits.Kind;
import io.stackweave.internal.definitions.properties.Waits.Lock;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ThreadDumpTest {
  private static final Lock MUTEX = new Lock(Kind.PTHREAD_MUTEX, 0x7fd52ca4e060L, "");
  private static final Lock MONITOR = new Lock(Kind.MONITOR, 0x1b6d, "app.Orders");
  private static final Frame LOAD = java("app.Orders.load", "Orders.java", 8, false);

  private final Definitions.Builder definitions = new Definitions.Builder();
  private final Samples samples = new Samples();

  @Test
  void marksEveryKindOfFrame() throws IOException {
    Waits waits =
        new Waits(MUTEX, new Owner(99, 0, "flusher"), List.of(), false, "sleeping", "futex", "");
    int reader = thread("reader", 13, waits.toProperties());
    List<Frame> stack =
        List.of(
            c("libc.so.6+0x8500", "", 0, "libc.so.6", false),
            c("pthread_mutex_lock", "", 0, "libc.so.6", false),
            c("cache_get", "/src/cache.c", 41, "libcache.so", true),
            c("Java_app_Cache_get", "/src/cache.c", 77, "libcache.so", false),
            java("app.Cache.get", "Cache.java", SourceCodeLocation.NATIVE_METHOD, false),
            java("app.Orders.find", "Orders.java", 0, true),
            LOAD,
            java("app.Main$$Lambda/0x1000.run", "", 0, false),
            Frame.stub("call_stub"),
            Frame.gap("stack cut"));
    samples.add(
        new Sample(
            0,
            reader,
            definitions.stack(stack),
            1,
            ThreadState.RUNNABLE,
            new SpanLink(1, 2, 3),
            40));
    int vm = definitions.location(new Location("VM Thread", 0x20, 0, false, 0, -1, Map.of()));
    sample(vm, 0, ThreadState.WAITING, stack.get(0));

    assertThat(dump(false))
        .containsPattern("^\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d\n")
        .endsWith(
            """
            Full thread dump Some VM (17):

            # Stackweave snapshot 3 of process 7 on web-1: 2 threads, 1 Java
            # reason: a test
            # note: two\\nlines

            "reader" #13 daemon prio=5 cpu=0.31ms nid=0xd runnable
               java.lang.Thread.State: RUNNABLE
            \t# waits: pthread mutex 0x7fd52ca4e060, held by "flusher"
            \t# kernel: sleeping in futex
            \t# carries: virtual thread #40
            \t# span: trace 00000000000000010000000000000002, span 0000000000000003
            \tnative libc.so.6+0x8500
            \tnative pthread_mutex_lock (libc.so.6)
            \tnative cache_get (cache.c:41, libcache.so) [inlined]
            \tnative Java_app_Cache_get (cache.c:77, libcache.so)
            \tat app.Cache.get(Native Method)
            \tat app.Orders.find(Orders.java)
            \t# inlined: the frame above
            \tat app.Orders.load(Orders.java:8)
            \tat app.Main$$Lambda/0x1000.run(Unknown Source)
            \tstub call_stub
            \t[gap: stack cut]

            "VM Thread" nid=0x20 waiting on condition
            \tnative libc.so.6+0x8500
            """);
  }

  @Test
  void opensWithTheThreadThatHoldsUpMostAndFoldsTheRest() throws IOException {
    for (int id = 1; id <= 3; id++) {
      Map<String, String> waits = waits(MONITOR, new Owner(4, 4, "middle"), List.of());
      int web = thread("web-" + id, id, id == 3 ? withKernelState(waits) : waits);
      // The tier differs, and the text does not.
      Frame load = new Frame(LOAD.region(), LOAD.source(), LOAD.kind(), false, 0, id, 0);
      sample(web, 0, ThreadState.BLOCKED, load);
    }
    int middle = thread("middle", 4, waits(MUTEX, new Owner(5, 5, "root"), List.of(MONITOR)));
    sample(middle, 0, ThreadState.RUNNABLE, LOAD);
    sample(thread("root", 5, waits(null, null, List.of(MUTEX))), 0, ThreadState.RUNNABLE, LOAD);

    assertThat(dump(true))
        .endsWith(
            """
            # "root" holds up 4 threads: "middle", with 3 waiting behind
            # "middle" holds up 3 threads: "web-1", "web-2", "web-3"

            "root" #5 daemon prio=5 cpu=0.31ms nid=0x5 runnable
               java.lang.Thread.State: RUNNABLE
            \t# holds: pthread mutex 0x7fd52ca4e060, wanted by "middle"
            \tat app.Orders.load(Orders.java:8)

            "middle" #4 daemon prio=5 cpu=0.31ms nid=0x4 runnable
               java.lang.Thread.State: RUNNABLE
            \t# waits: pthread mutex 0x7fd52ca4e060, held by "root"
            \t# holds: monitor app.Orders@1b6d, wanted by "web-1", "web-2", "web-3"
            \tat app.Orders.load(Orders.java:8)
            \t- locked <0x0000000000001b6d> (a app.Orders)

            3 threads: "web-1", "web-2", "web-3"
               java.lang.Thread.State: BLOCKED (on object monitor)
            \t# waits: monitor app.Orders@1b6d, held by "middle"
            \t# "web-3" kernel: sleeping in futex
            \tat app.Orders.load(Orders.java:8)
            \t- waiting to lock <0x0000000000001b6d> (a app.Orders)
            """);
  }

  @Test
  void aStallOpensWithTheCulpritAndShowsHowItMoved() throws IOException {
    sample(thread("stopped", 1, Map.of()), 0, ThreadState.RUNNABLE, LOAD);
    int culprit = thread("culprit", 2, Map.of("stall.not-stopped", "true"));
    sample(culprit, 0, ThreadState.RUNNABLE, LOAD);
    sample(culprit, 100_000_000, ThreadState.RUNNABLE, LOAD);
    sample(culprit, 200_000_000, ThreadState.RUNNABLE, Frame.stub("copy"), LOAD);

    assertThat(dump(false))
        .contains(
            """
            # held up the safepoint: "culprit"

            "culprit" #2 daemon prio=5 cpu=0.31ms nid=0x2 runnable
               java.lang.Thread.State: RUNNABLE
            \t# not stopped: this thread held up the safepoint
            \t# samples 1 to 2 of 3
            \tat app.Orders.load(Orders.java:8)
            \t# sample 3 of 3, 200 ms after the first
            \tstub copy
            \tat app.Orders.load(Orders.java:8)

            "stopped" #1\
            """);
  }

  @Test
  void aWaitThatBeganAfterTheStackWasTakenIsLeftOut() throws IOException {
    int late = thread("late", 1, waits(MONITOR, new Owner(2, 2, "owner"), List.of()));
    sample(late, 0, ThreadState.RUNNABLE, LOAD);
    sample(thread("owner", 2, waits(null, null, List.of(MONITOR))), 0, ThreadState.RUNNABLE, LOAD);
    assertThat(dump(false)).doesNotContain("waits", "waiting to lock", "holds");
  }

  @Test
  void namesCannotForgeLines() throws IOException {
    String name = "a\"\n\tat forged.Frame(X.java:1)\r\0\033[2J\ud800 \ud83d\ude00";
    Lock lock = new Lock(Kind.MONITOR, 1, name);
    Waits waits = new Waits(lock, new Owner(1, 1, name), List.of(lock), true, name, name, name);
    int thread = thread(name, 1, waits.toProperties());
    sample(thread, 0, ThreadState.BLOCKED, c(name, name, 1, name, false));

    assertThat(Waits.of(definitions.build().locations().get(thread))).isEqualTo(waits);
    assertThat(dump(false))
        .doesNotContain("\n\tat ", "\r", "\0", "\033", "\ud800")
        .contains("\ud83d\ude00", "DEADLOCK of 1 thread");
  }

  @Test
  void damagedPropertiesCountAsUnset() throws IOException {
    Map<String, String> damaged =
        Map.of("waits.lock", "monitor zz", "waits.owner", "1 1 a", "waits.deadlocked", "true");
    sample(thread("a", 1, damaged), 0, ThreadState.BLOCKED, LOAD);
    assertThat(dump(false)).contains("\"a\" #1").doesNotContain("DEADLOCK", "held by");
  }

  private static Map<String, String> waits(Lock awaited, Owner owner, List<Lock> held) {
    return new Waits(awaited, owner, held, false, "", "", "").toProperties();
  }

  private static Map<String, String> withKernelState(Map<String, String> properties) {
    properties.putAll(
        new Waits(null, null, List.of(), false, "sleeping", "futex", "").toProperties());
    return properties;
  }

  private static Frame java(String name, String file, int line, boolean inlined) {
    SourceCodeLocation source = new SourceCodeLocation(file, line);
    return new Frame(Region.named(name), source, FrameKind.COMPILED, inlined, 0, 4, 0);
  }

  private static Frame c(String name, String file, int line, String module, boolean inlined) {
    Region region = new Region(name, name, new Mapping(module, module, "", "", 0, 1, 0));
    return new Frame(
        region, new SourceCodeLocation(file, line), FrameKind.NATIVE, inlined, -1, 0, 1);
  }

  private int thread(String name, int id, Map<String, String> properties) {
    return definitions.location(new Location(name, id, id, true, 5, 312_000, properties));
  }

  private void sample(int thread, long timeNanos, ThreadState state, Frame... leafFirst) {
    samples.append(timeNanos, thread, definitions.stack(List.of(leafFirst)), 1, state);
  }

  private String dump(boolean grouped) throws IOException {
    InterruptGenerator snapshot = new InterruptGenerator(Event.SNAPSHOT, 0);
    Header header =
        new Header(
            3, snapshot, 0, 1, 0, -1, "a test", List.of("two\nlines"), "web-1", 7, "Some VM 17");
    StringBuilder text = new StringBuilder();
    ThreadDump.write(new Recording(header, definitions.build(), samples), grouped, text);
    return text.toString();
  }
}
