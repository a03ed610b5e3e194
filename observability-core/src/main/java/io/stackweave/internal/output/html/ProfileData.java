package io.stackweave.internal.output.html;

import io.stackweave.Unit;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.analysis.Interner;
import io.stackweave.internal.output.analysis.Plumbing;
import io.stackweave.internal.output.analysis.Pools;
import io.stackweave.internal.output.analysis.Ticks;
import io.stackweave.internal.output.slice.ThreadChoice;
import io.stackweave.internal.output.text.JsonObject;
import io.stackweave.internal.output.text.Names;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

/**
 * A recording as the explorer's {@code profile.js} reads it. The browser does all the summing, so
 * the writer needs next to no memory.
 */
final class ProfileData {
  private static final List<String> KINDS =
      List.of(
          "thread",
          "interpreted",
          "compiled",
          "inlined",
          "native",
          "jvm",
          "stub",
          "kernel",
          "gap",
          "subject");
  private static final List<ThreadState> STATES = List.of(ThreadState.values());
  private static final int IDLE = 8;
  private static final int LASTS = 16;

  /** A row of the timeline. Virtual threads of one name share one. */
  private record Row(String name, int tid, boolean virtual) {}

  private final Recording recording;
  private final Definitions definitions;
  private final Interner<String> names = new Interner<>();
  private final Interner<String> files = new Interner<>();
  private final Interner<String> libraries = new Interner<>();
  private final Interner<String> sources = new Interner<>();
  private final Interner<Row> rows = new Interner<>();
  private final Predicate<Sample> idle;

  /** The types and calls that stacks end in. The model counts them among the stubs. */
  private final Set<String> subjects = new HashSet<>();

  ProfileData(Recording recording, Predicate<Sample> idle) {
    this.idle = idle;
    this.recording = recording;
    definitions = recording.definitions();
    Unit unit = recording.header().event().unit();
    if (unit != Unit.INTERVALS && unit != Unit.EVENTS) {
      for (Sample sample : recording.samples()) {
        if (definitions.frame(sample.context()).kind() == FrameKind.STUB) {
          subjects.add(definitions.frame(sample.context()).name());
        }
      }
    }
  }

  /** The unit of the samples' times: fine enough for a range to hold the same ticks as a slice. */
  long clockNanos() {
    return recording.header().generator().intervalNanos() % 1_000_000 == 0 ? 1_000_000 : 1_000;
  }

  void writeTo(Page page) throws IOException {
    try (PackedNumbers numbers = page.packed("numbers")) {
      frames(numbers);
      contexts(numbers);
      samples(numbers);
    }
    page.texts("kinds", KINDS);
    page.texts("states", STATES.stream().map(ThreadState::name).toList());
    page.texts("names", names.values());
    page.texts("files", files.values());
    page.texts("libraries", libraries.values());
    page.texts("sources", sources.values());
    page.array("threads", rows.values().size(), id -> json(rows.values().get(id)));
  }

  private void frames(PackedNumbers numbers) throws IOException {
    List<Frame> frames = definitions.frames();
    numbers.add(frames.size());
    for (ToIntFunction<Frame> column :
        List.<ToIntFunction<Frame>>of(
            frame -> names.idOf(frame.name()),
            frame -> KINDS.indexOf(kindOf(frame)),
            frame -> files.idOf(frame.source().file()),
            frame -> Math.max(0, frame.source().line()),
            frame -> libraries.idOf(Code.library(frame)),
            frame -> sources.idOf(frame.origin().source()),
            frame -> Code.packageOf(frame).length(),
            ProfileData::rankOf)) {
      numbers.column(frames.size(), id -> column.applyAsInt(frames.get(id)));
    }
  }

  private void contexts(PackedNumbers numbers) throws IOException {
    Plumbing plumbing = new Plumbing(definitions);
    int count = definitions.contextCount();
    numbers.add(count);
    numbers.column(count, context -> context - definitions.parent(context));
    numbers.column(count, definitions::frameId);
    numbers.column(count, context -> plumbing.endsAt(context) ? 1 : 0);
  }

  private void samples(PackedNumbers numbers) throws IOException {
    Samples samples = recording.samples();
    int[] rowOf =
        definitions.locations().stream().map(ProfileData::row).mapToInt(rows::idOf).toArray();
    Ticks ticks = new Ticks(recording);
    numbers.add(samples.size());
    for (ToLongFunction<Sample> column :
        List.<ToLongFunction<Sample>>of(
            sample -> rowOf[sample.location()],
            Sample::context,
            Sample::weight,
            sample ->
                STATES.indexOf(sample.state())
                    | (idle.test(sample) ? IDLE : 0)
                    | (ticks.step(sample) > 0 ? LASTS : 0))) {
      numbers.column(samples.size(), index -> column.applyAsLong(samples.get(index)));
    }
    long previous = 0;
    for (Sample sample : samples) {
      long step = ticks.first(sample) / clockNanos() - previous;
      numbers.add(step < 0 ? -2 * step - 1 : 2 * step);
      previous += step;
    }
  }

  private static Row row(Location thread) {
    return new Row(thread.name(), thread.isVirtual() ? 0 : thread.tid(), thread.isVirtual());
  }

  private static String json(Row row) {
    JsonObject json =
        new JsonObject()
            .put("name", Names.oneLine(row.name()))
            .put("pool", Names.oneLine(Pools.of(row.name())))
            .put("byName", ThreadChoice.byName(row.name()))
            .put("byPool", ThreadChoice.byPool(row.name()));
    return (row.virtual() ? json : json.put("tid", row.tid())).toString();
  }

  private String kindOf(Frame frame) {
    if (frame.kind() == FrameKind.STUB && subjects.contains(frame.name())) {
      return "subject";
    }
    if (frame.kind() == FrameKind.NATIVE && Code.module(frame).equals("libjvm.so")) {
      return "jvm";
    }
    return frame.inlined() && frame.kind().isJava() ? "inlined" : frame.kind().toString();
  }

  /** How much a frame tells a Java programmer: from 0 for glue and bare addresses, to 4. */
  private static int rankOf(Frame frame) {
    if (Code.isWrittenJava(frame)) {
      boolean hasLines = frame.source().line() != SourceCodeLocation.NATIVE_METHOD;
      return Code.isApplication(frame) && hasLines ? 4 : Code.isBeyondJdk(frame) ? 3 : 2;
    }
    return !frame.kind().isJava() && Code.isNamed(frame) ? 1 : 0;
  }
}
