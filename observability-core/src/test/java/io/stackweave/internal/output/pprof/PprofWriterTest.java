package io.stackweave.internal.output.pprof;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.protobuf.KnownProfile;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads our files with {@code go tool pprof}. */
class PprofWriterTest {
  @TempDir Path directory;

  @Test
  void showsTheKnownStackWithItsTotal() throws IOException {
    String traces = pprof(KnownProfile.of(Event.CPU), "-traces", "-lines");

    assertThat(traces)
        .contains("File: java", "Type: cpu", "Total samples = 90ms", "Reason: slow checkout")
        .contains("Lost samples: 5", "a note")
        .contains("state: RUNNABLE thread: worker", "tid: 101", "span_id: f000000000000002")
        .contains(
            "trace_id: 8899aabbccddeeff0000000000000001"
                + " 30ms cache::hash /src/cache.cc:12 (inline) cache::get<int> /src/cache.cc:41"
                + " app.Cache.get App.java app.Orders.find App.java:20 (inline)"
                + " app.Orders.load App.java:8 app.Main.main App.java:3 call_stub ")
        .contains("virtual_thread: 77 40ms cache::hash")
        .contains("20ms app.Orders.find App.java:20 [gap: stack cut]");
  }

  @Test
  void keepsMappingsAddressesAndOddNames() throws IOException {
    assertThat(pprof(KnownProfile.of(Event.WALL), "-raw"))
        .contains("PeriodType: wall nanoseconds Period: 10000000", "samples/count wall/nanoseconds")
        .contains("0x7f0000001234 M=2 cache::hash", "(_ZN5cache4hashEv)")
        .contains("0x7f0000001000/0x7f0000002000/0x1000 /opt/libcache.so ab12 [FN][FL][LN][IN]")
        .contains("thread:[a\"b</script>; \0?\ud83d\ude00]");
  }

  @Test
  void aSnapshotCountsThreadsAndCanBeFilteredByLabel() throws IOException {
    assertThat(pprof(KnownProfile.of(Event.SNAPSHOT), "-top", "-tagfocus=thread=worker"))
        .contains("Type: threads", "accounting for 7, 77.78% of 9 total");
  }

  @Test
  void manyDistinctSamplesKeepTheirTotal() throws IOException {
    Recording known = KnownProfile.of(Event.CPU);
    Samples samples = new Samples();
    for (int i = 0; i < 70_000; i++) {
      samples.add(
          new Sample(
              KnownProfile.START + i, 0, 0, 1, ThreadState.RUNNABLE, new SpanLink(1, 1, i + 1), 0));
    }
    assertThat(
            pprof(
                new Recording(known.header(), known.definitions(), samples),
                "-top",
                "-sample_index=samples"))
        .contains("100% of 70000 total");
  }

  @Test
  void anEmptyProfileIsStillAProfile() throws IOException {
    Recording empty =
        new Recording(
            KnownProfile.header(Event.CPU), new Definitions.Builder().build(), new Samples());
    assertThat(pprof(empty, "-raw")).contains("samples/count cpu/nanoseconds Locations");
  }

  /** Returns pprof's output with single spaces, and demands that it warns of nothing. */
  private String pprof(Recording recording, Object... options) throws IOException {
    Path file = directory.resolve("profile.pb.gz");
    try (OutputStream out = Files.newOutputStream(file)) {
      PprofWriter.write(recording, out);
    }
    try (Child pprof =
        Command.of(Oracles.program("go"), "tool", "pprof").with(options).with(file).start()) {
      String output = pprof.awaitSuccess();
      assertThat(pprof.err()).isEmpty();
      return output.replaceAll("\\s+", " ");
    }
  }
}
