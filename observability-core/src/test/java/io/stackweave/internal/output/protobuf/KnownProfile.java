package io.stackweave.internal.output.protobuf;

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
import java.util.List;
import java.util.Map;

/** A small recording with every kind of frame: 7 counts in the mixed stack and 2 in a cut one. */
public final class KnownProfile {
  public static final long START = 1_800_000_000_000_000_000L;
  public static final long PERIOD = 10_000_000;
  public static final SpanLink SPAN = new SpanLink(0x8899aabbccddeeffL, 1, 0xf000000000000002L);
  public static final String ODD_NAME = "a\"b</script>;\n\0\ud800\ud83d\ude00";

  private static final Mapping LIBRARY =
      new Mapping(
          "libcache.so",
          "/opt/libcache.so",
          "ab12",
          "cd34",
          0x7f0000001000L,
          0x7f0000002000L,
          0x1000);

  private KnownProfile() {}

  public static Recording of(Event event) {
    Definitions.Builder definitions = new Definitions.Builder();
    int mixed =
        definitions.stack(
            List.of(
                cpp("cache::hash", "_ZN5cache4hashEv", 12, true),
                cpp("cache::get<int>", "_ZN5cache3getIiEEvv", 41, false),
                java("app.Cache.get", SourceCodeLocation.NATIVE_METHOD, FrameKind.COMPILED, false),
                java("app.Orders.find", 20, FrameKind.COMPILED, true),
                java("app.Orders.load", 8, FrameKind.COMPILED, false),
                java("app.Main.main", 3, FrameKind.INTERPRETED, false),
                Frame.stub("call_stub")));
    int cut =
        definitions.stack(
            List.of(java("app.Orders.find", 20, FrameKind.COMPILED, true), Frame.gap("stack cut")));
    int worker = definitions.location(new Location("worker", 101, 21, true, 5, -1, Map.of()));
    int odd = definitions.location(new Location(ODD_NAME, 102, 0, true, 0, -1, Map.of()));
    Samples samples = new Samples();
    samples.add(new Sample(START, worker, mixed, 1, ThreadState.RUNNABLE, SPAN, 0));
    samples.add(new Sample(START + 1, odd, cut, 2, ThreadState.WAITING, null, 0));
    samples.add(new Sample(START + 2, worker, mixed, 2, ThreadState.RUNNABLE, SPAN, 0));
    samples.add(new Sample(START + 3, worker, mixed, 4, ThreadState.RUNNABLE, null, 77));
    return new Recording(header(event), definitions.build(), samples);
  }

  public static Header header(Event event) {
    return new Header(
        3,
        new InterruptGenerator(event, event == Event.SNAPSHOT ? 0 : PERIOD),
        START,
        1_000_000_000,
        5,
        -1,
        "slow checkout",
        List.of("a note"),
        "shop-1",
        4711,
        "Test VM 17");
  }

  public static Frame java(String name, int line, FrameKind kind, boolean inlined) {
    return new Frame(
        new Region(name, name + "()V", null),
        new SourceCodeLocation("App.java", line),
        kind,
        inlined,
        0,
        0,
        0);
  }

  private static Frame cpp(String name, String mangled, int line, boolean inlined) {
    return new Frame(
        new Region(name, mangled, LIBRARY),
        new SourceCodeLocation("/src/cache.cc", line),
        FrameKind.NATIVE,
        inlined,
        -1,
        0,
        0x7f0000001234L);
  }
}
