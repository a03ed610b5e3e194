package io.stackweave.internal.output.html;

import static java.util.stream.Collectors.joining;

import io.stackweave.internal.definitions.ContextTree;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.Values;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.definitions.properties.Pool;
import io.stackweave.internal.definitions.properties.Troubles;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.output.analysis.AwaitedPools;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.analysis.Interner;
import io.stackweave.internal.output.analysis.Pools;
import io.stackweave.internal.output.text.JsonObject;
import io.stackweave.internal.output.text.Names;
import io.stackweave.internal.output.text.PoolWording;
import io.stackweave.internal.output.text.VitalsWording;
import io.stackweave.internal.output.text.WaitTable;
import io.stackweave.internal.output.text.Wording;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * Writes a snapshot as a thread view. Stacks count as equal when they read the same, so the view
 * leaves out what would split a pool's threads: tiers, addresses and the inlining of Java methods.
 */
public final class ThreadView {
  private ThreadView() {}

  public static void write(Recording recording, Appendable out) throws IOException {
    Definitions definitions = recording.definitions();
    Interner<String> shown = new Interner<>();
    int[] shownFrames =
        definitions.frames().stream().mapToInt(frame -> shown.idOf(frame(frame))).toArray();
    ContextTree stacks = new ContextTree();
    int[] stackOfContext = new int[definitions.contextCount()];
    for (int context = 0; context < stackOfContext.length; context++) {
      int parent = definitions.parent(context);
      stackOfContext[context] =
          stacks.child(
              parent == Definitions.NO_CONTEXT ? -1 : stackOfContext[parent],
              shownFrames[definitions.frameId(context)]);
    }
    List<String> frames = shown.values();
    List<Location> threads = definitions.locations();
    List<Sample> samples = recording.samples();
    Page page = new Page("threads", out);
    String title = Wording.title(recording.header());
    page.begin(
        title,
        recording.header().isPart(),
        Wording.facts(recording),
        VitalsWording.before(Wording.remarks(recording), recording),
        new JsonObject());
    page.texts("queues", WaitTable.queuesOfDump(recording));
    List<Pool> pools = AwaitedPools.in(recording);
    page.array("pools", pools.size(), index -> pool(pools.get(index), recording));
    page.array("frames", frames.size(), frames::get);
    page.array("parent", stacks.size(), stack -> Integer.toString(stacks.parent(stack)));
    page.array("frame", stacks.size(), stack -> Integer.toString(stacks.value(stack)));
    page.array("threads", threads.size(), id -> thread(threads.get(id)));
    page.array(
        "samples",
        samples.size(),
        index -> sample(samples.get(index), stackOfContext, definitions));
    page.end();
  }

  private static String frame(Frame frame) {
    SourceCodeLocation source = frame.source();
    StringJoiner place = new StringJoiner(", ");
    if (source.line() == SourceCodeLocation.NATIVE_METHOD) {
      place.add("native method");
    } else if (!Names.place(source).isEmpty()) {
      place.add(Names.place(source));
    }
    Mapping module = frame.region().mapping();
    if (module != null && !frame.name().startsWith(module.name() + "+0x")) {
      place.add(module.name());
    }
    if (frame.inlined() && !frame.kind().isJava()) {
      place.add("inlined");
    }
    return new JsonObject()
        .put("name", Names.oneLine(frame.name()))
        .put("kind", frame.kind().isJava() ? "java" : frame.kind().toString())
        .put("own", Code.isApplication(frame))
        .put("place", Names.oneLine(place.toString()))
        .toString();
  }

  private static String thread(Location thread) {
    Waits waits = Waits.of(thread);
    Virtual virtual = Virtual.of(thread);
    JsonObject json =
        new JsonObject()
            .put("name", Names.oneLine(thread.name()))
            .put("pool", Names.oneLine(Pools.of(thread.name())))
            .put("tid", thread.tid())
            .put("javaId", thread.javaId());
    // What is false or empty is left out: there may be ten thousand of them.
    new TreeMap<>(
            Map.of(
                "daemon", thread.daemon() && !thread.isVirtual(),
                "virtual", thread.isVirtual(),
                "deadlocked", waits.deadlocked(),
                "heldUpSafepoint", "true".equals(thread.properties().get(Troubles.NOT_STOPPED))))
        .forEach(
            (name, flag) -> {
              if (flag) {
                json.put(name, true);
              }
            });
    new TreeMap<>(
            Map.of(
                "holds",
                waits.held().stream().map(Waits.Lock::describe).collect(joining(", ")),
                "kernelState",
                waits.kernelState(),
                "systemCall",
                (waits.systemCall() + " " + waits.target()).strip(),
                "crash",
                thread.properties().getOrDefault(Troubles.CRASHED, ""),
                "crashDetails",
                thread.properties().getOrDefault(Troubles.CRASH_DETAILS, "").replace("\n", " · "),
                "carrier",
                virtual.carrier(),
                "pinnedBy",
                virtual.pinnedBy()))
        .forEach(
            (name, text) -> {
              if (!text.isEmpty()) {
                json.put(name, Names.oneLine(text));
              }
            });
    if (thread.cpuNanos() >= 0) {
      json.put("cpuNanos", thread.cpuNanos());
    }
    Waits.Lock awaited = waits.awaited();
    if (awaited != null) {
      json.put("awaited", awaited.describe());
    }
    Waits.Owner owner = waits.owner();
    if (owner != null) {
      json.put("ownerTid", owner.tid())
          .put("ownerId", owner.javaId())
          .put(
              "ownerName",
              Names.oneLine(owner.name()) + (owner.ended() ? ", which has ended" : ""));
    }
    return json.toString();
  }

  private static String pool(Pool pool, Recording recording) {
    List<JsonObject> places = new ArrayList<>();
    PoolWording.places(pool, recording)
        .forEach(
            (place, holders) ->
                places.add(
                    new JsonObject()
                        .put("text", PoolWording.holders(pool, holders, place))
                        .putArray("threads", holders.stream().map(Sample::location).toList())));
    return new JsonObject()
        .put("title", pool.isSemaphore() ? "" : PoolWording.title(pool))
        .put("state", PoolWording.state(pool))
        .put("leaks", PoolWording.leaks(pool))
        .putArray("waiters", pool.waiters().stream().map(Sample::location).toList())
        .putArray("holders", places)
        .toString();
  }

  /** The lines of each frame that has any, by its place from the leaf. */
  private static JsonObject values(List<List<Values.Variable>> ofFrames) {
    JsonObject json = new JsonObject();
    for (int frame = 0; frame < ofFrames.size(); frame++) {
      if (!ofFrames.get(frame).isEmpty()) {
        json.putTexts(
            Integer.toString(frame),
            Values.describe(ofFrames.get(frame)).stream().map(Names::oneLine).toList());
      }
    }
    return json;
  }

  private static String sample(Sample sample, int[] stackOfContext, Definitions definitions) {
    JsonObject json =
        new JsonObject()
            .put("thread", sample.location())
            .put("stack", stackOfContext[sample.context()])
            .put("state", sample.state().name())
            .put("weight", sample.weight());
    Location thread = definitions.locations().get(sample.location());
    if (Values.areIn(thread)) {
      json.put("values", values(Values.along(definitions.stack(sample.context()), thread)));
    }
    SpanLink span = sample.span();
    if (span != null) {
      json.put("traceId", span.traceId()).put("spanId", span.spanId());
    }
    if (sample.virtualThreadId() != 0) {
      json.put("virtualThreadId", sample.virtualThreadId());
    }
    return json.toString();
  }
}
