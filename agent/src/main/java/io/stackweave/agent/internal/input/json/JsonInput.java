package io.stackweave.agent.internal.input.json;

import static io.stackweave.agent.internal.input.file.Json.array;
import static io.stackweave.agent.internal.input.file.Json.flag;
import static io.stackweave.agent.internal.input.file.Json.number;
import static io.stackweave.agent.internal.input.file.Json.object;
import static io.stackweave.agent.internal.input.file.Json.text;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.MalformedJsonException;
import io.stackweave.Event;
import io.stackweave.agent.internal.input.file.Frames;
import io.stackweave.agent.internal.input.file.Input;
import io.stackweave.agent.internal.input.file.InputKind;
import io.stackweave.agent.internal.input.file.Json;
import io.stackweave.agent.internal.input.file.Wanted;
import io.stackweave.agent.internal.input.file.Weights;
import io.stackweave.internal.definitions.ClassOrigin;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.slice.Slice;
import java.io.EOFException;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stackweave's JSON, a stack at a time. It has all but the times of samples that are no single
 * waits.
 */
public final class JsonInput implements InputKind {
  private static final long MOST_MILLIS = Duration.ofDays(3_650).toMillis();
  private static final int VERSION = 1;

  @Override
  public boolean recognises(Input input) throws IOException {
    // A log may have an object on each line, and a thread dump between them.
    List<String> lines = input.text().lines().filter(line -> !line.isBlank()).limit(2).toList();
    boolean isLog = lines.size() == 2 && lines.get(0).strip().endsWith("}");
    return input.text().startsWith("{") && (!isLog || lines.get(0).contains("\"stacks\""));
  }

  @Override
  public List<Recording> read(Input input, Wanted wanted) throws IOException {
    JsonObject top = new JsonObject();
    Stacks stacks = null;
    try (JsonReader json = new JsonReader(input.reader())) {
      json.beginObject();
      while (json.hasNext()) {
        String member = json.nextName();
        if (member.equals("stacks")) {
          checkVersion(top, input);
          stacks = new Stacks(json, new Weights(input));
        } else {
          top.add(member, JsonParser.parseReader(json));
        }
      }
      json.endObject();
      if (stacks == null || !top.has("event")) {
        throw input.fault("it is JSON, but not a capture in Stackweave's format" + Input.CURE);
      }
      checkVersion(top, input);
      Header header = header(top);
      stacks.samples.translate(IntStream.range(0, stacks.contexts).toArray(), header.startNanos());
      return List.of(
          new Recording(
              header,
              stacks.definitions.build(),
              stacks.samples,
              VitalsInput.read(top, header.startNanos())));
    } catch (MalformedJsonException | EOFException | JsonParseException e) {
      throw input.fault(Json.damage(e));
    } catch (IllegalStateException
        | IllegalArgumentException
        | UnsupportedOperationException
        | DateTimeException e) {
      throw input.fault("it is JSON, but not in Stackweave's format: " + e.getMessage());
    }
  }

  private static void checkVersion(JsonObject top, Input input) throws IOException {
    if (number(top, "version", VERSION) != VERSION) {
      throw input.fault(
          "its format version is "
              + top.get("version")
              + ", and this release reads "
              + VERSION
              + "; use a later Stackweave");
    }
  }

  private static Header header(JsonObject top) {
    Event event = constant(Event.values(), text(top, "event"));
    long interval =
        number(
            top,
            switch (event.unit()) {
              case BYTES -> "intervalBytes";
              case EVENTS -> "intervalEvents";
              default -> "intervalNanos";
            },
            0);
    Instant start = top.has("start") ? Instant.parse(text(top, "start")) : Instant.EPOCH;
    Set<String> notes = new LinkedHashSet<>();
    array(top, "notes").forEach(note -> notes.add(note.getAsString()));
    return new Header(
            number(top, "id", 0),
            new InterruptGenerator(event, interval),
            Duration.between(Instant.EPOCH, start).toNanos(),
            number(top, "durationNanos", 0),
            number(top, "lost", 0),
            number(top, "processCpuNanos", -1),
            text(top, "reason"),
            List.copyOf(notes),
            text(top, "host"),
            number(top, "pid", 0),
            text(top, "vm"),
            properties(top))
        .withoutTimes();
  }

  private static final class Stacks {
    final Definitions.Builder definitions = new Definitions.Builder();
    final Samples samples = new Samples();
    private final Map<Location, Integer> threads = new HashMap<>();
    private final List<Sample> waits = new ArrayList<>();
    int contexts;

    Stacks(JsonReader json, Weights weights) throws IOException {
      json.beginArray();
      while (json.hasNext()) {
        add(JsonParser.parseReader(json).getAsJsonObject(), weights);
      }
      json.endArray();
      waits.sort(Comparator.comparingLong(Sample::timeNanos));
      samples.addAll(waits);
    }

    private void add(JsonObject stack, Weights weights) throws IOException {
      List<Frame> frames = new ArrayList<>();
      array(stack, "frames").forEach(frame -> frames.add(frame(frame.getAsJsonObject())));
      long count = number(stack, "count", 0);
      if (frames.isEmpty() || count <= 0) {
        throw new IllegalArgumentException("a stack has no frames or no count");
      }
      JsonObject thread = object(stack, "thread");
      int context = definitions.stack(frames);
      contexts = Math.max(contexts, context + 1);
      String state = thread.has("state") ? text(thread, "state") : ThreadState.UNKNOWN.name();
      Sample sum =
          new Sample(
              0,
              threads.computeIfAbsent(location(thread), definitions::location),
              context,
              weights.add(count),
              constant(ThreadState.values(), state),
              span(stack),
              number(thread, "virtualThreadId", 0));
      long rest = count - addWaits(array(stack, "waits"), sum);
      if (rest > 0) {
        samples.add(sum.part(0, rest));
      }
    }

    /** Each has a start and a count. Only a sum lies at the very start. Returns their weight. */
    private long addWaits(Iterable<JsonElement> all, Sample sum) {
      long weight = 0;
      for (JsonElement wait : all) {
        JsonArray pair = wait.getAsJsonArray();
        long millis = pair.size() == 2 ? pair.get(0).getAsLong() : -1;
        long count = pair.size() == 2 ? pair.get(1).getAsLong() : -1;
        if (millis < 0 || millis > MOST_MILLIS || count <= 0 || count > sum.weight() - weight) {
          throw new IllegalArgumentException("a stack's waits do not fit its count");
        }
        waits.add(sum.part(Math.max(1, millis * 1_000_000), count));
        weight += count;
      }
      return weight;
    }
  }

  private static Map<String, String> properties(JsonObject json) {
    Map<String, String> properties = new HashMap<>();
    object(json, "properties")
        .asMap()
        .forEach((name, value) -> properties.put(name, value.getAsString()));
    return properties;
  }

  private static Location location(JsonObject thread) {
    return new Location(
        text(thread, "name"),
        (int) number(thread, "tid", 0),
        number(thread, "javaId", 0),
        flag(thread, "daemon"),
        (int) number(thread, "priority", 0),
        number(thread, "cpuNanos", -1),
        properties(thread));
  }

  private static @Nullable SpanLink span(JsonObject stack) {
    if (!stack.has("traceId")) {
      return null;
    }
    String trace = Slice.checkedTraceId(text(stack, "traceId"));
    return new SpanLink(
        HexFormat.fromHexDigitsToLong(trace, 0, 16),
        HexFormat.fromHexDigitsToLong(trace, 16, 32),
        HexFormat.fromHexDigitsToLong(text(stack, "spanId")));
  }

  private static Frame frame(JsonObject json) {
    String name = text(json, "name");
    String canonical = json.has("canonicalName") ? text(json, "canonicalName") : name;
    int line =
        flag(json, "nativeMethod")
            ? SourceCodeLocation.NATIVE_METHOD
            : (int) number(json, "line", 0);
    ClassOrigin origin =
        json.has("owner")
            ? new ClassOrigin(
                constant(ClassOrigin.Owner.values(), text(json, "owner")), text(json, "source"))
            : ClassOrigin.UNKNOWN;
    return new Frame(
        new Region(name, canonical, Frames.mapping(text(json, "module")), origin),
        new SourceCodeLocation(text(json, "file"), line),
        constant(FrameKind.values(), text(json, "kind")),
        flag(json, "inlined"),
        (int) number(json, "bci", -1),
        (int) number(json, "tier", 0),
        HexFormat.fromHexDigitsToLong(text(json, "address").replace("0x", "")));
  }

  private static <T> T constant(T[] allowed, String name) {
    return Stream.of(allowed)
        .filter(constant -> constant.toString().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException('"' + name + "\" is not one of " + List.of(allowed)));
  }
}
