package io.stackweave.agent.service;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.opentelemetry.proto.profiles.v1development.Profile;
import io.opentelemetry.proto.profiles.v1development.ProfilesData;
import io.opentelemetry.proto.profiles.v1development.ProfilesDictionary;
import io.opentelemetry.proto.profiles.v1development.Sample;
import io.stackweave.Event;
import io.stackweave.agent.internal.input.Inputs;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import one.convert.Arguments;
import one.convert.JfrToFlame;
import org.openjdk.jmc.common.IMCStackTrace;
import org.openjdk.jmc.common.item.IAccessorKey;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.flightrecorder.CouldNotLoadRecordingException;
import org.openjdk.jmc.flightrecorder.JfrAttributes;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;

/** Adds up a capture's file with a tool or a library that is not ours. */
final class Readers {
  static final List<String> FORMATS =
      List.of("json", "jfr", "pprof", "otf2", "otlp", "speedscope", "collapsed");

  /** Queued tasks are apart from the totals. */
  private static final String QUEUED = "[queued in ";

  private static final String UNCOVERED = "[gap: CPU time that no sample covers]";

  private final Scene scene;
  private final String method;

  Readers(Scene scene, Jdk jdk) {
    this.scene = scene;
    method = scene.frame(jdk);
  }

  Totals read(String format, Path file) throws Exception {
    return switch (format) {
      case "json" -> json(file);
      case "jfr" -> jfr(file);
      case "pprof" -> pprof(file);
      case "otf2" -> otf2(file);
      case "otlp" -> otlp(List.of(Files.readAllBytes(file)));
      case "speedscope" -> speedscope(file);
      case "collapsed" -> collapsed(file);
      default -> throw new IllegalArgumentException(format);
    };
  }

  Totals otlp(List<byte[]> messages) throws IOException {
    Totals totals = Totals.NONE;
    for (byte[] message : messages) {
      ProfilesData data = ProfilesData.parseFrom(message);
      ProfilesDictionary tables = data.getDictionary();
      for (Profile profile : data.getResourceProfiles(0).getScopeProfiles(0).getProfilesList()) {
        if (tables.getStringTable(profile.getSampleType().getTypeStrindex()).equals("queued")) {
          continue;
        }
        String unit = tables.getStringTable(profile.getSampleType().getUnitStrindex());
        for (Sample sample : profile.getSamplesList()) {
          boolean hasMethod =
              tables.getStackTable(sample.getStackIndex()).getLocationIndicesList().stream()
                  .flatMap(location -> tables.getLocationTable(location).getLinesList().stream())
                  .map(line -> tables.getFunctionTable(line.getFunctionIndex()).getNameStrindex())
                  .anyMatch(name -> tables.getStringTable(name).equals(method));
          long value = sample.getValuesList().stream().mapToLong(Long::longValue).sum();
          totals = totals.plus(inOwnUnit(value, unit), hasMethod);
        }
      }
    }
    return totals;
  }

  private Totals json(Path file) throws IOException {
    JsonObject capture = parse(Files.readString(file));
    Totals totals = Totals.NONE;
    for (JsonObject stack : objects(capture.get("stacks"))) {
      if (isQueue(stack.getAsJsonObject("thread"))) {
        continue;
      }
      totals =
          totals.plus(
              stack.get("count").getAsLong(),
              objects(stack.get("frames")).stream().anyMatch(this::isMethod));
    }
    assertThat(capture.get("count").getAsLong()).as("count").isEqualTo(totals.all());
    return totals;
  }

  private Totals speedscope(Path file) throws IOException {
    JsonObject capture = parse(Files.readString(file));
    List<JsonObject> frames = objects(capture.getAsJsonObject("shared").get("frames"));
    Totals totals = Totals.NONE;
    for (JsonObject thread : objects(capture.get("profiles"))) {
      if (isQueue(thread)) {
        continue;
      }
      JsonArray weights = thread.getAsJsonArray("weights");
      for (int i = 0; i < weights.size(); i++) {
        totals =
            totals.plus(
                inOwnUnit(weights.get(i).getAsLong(), thread.get("unit").getAsString()),
                thread.getAsJsonArray("samples").get(i).getAsJsonArray().asList().stream()
                    .anyMatch(frame -> isMethod(frames.get(frame.getAsInt()))));
      }
    }
    return totals;
  }

  private static boolean isQueue(JsonObject thread) {
    return thread.get("name").getAsString().startsWith(QUEUED);
  }

  private Totals collapsed(Path file) throws IOException {
    Totals totals = Totals.NONE;
    for (String line : Files.readAllLines(file)) {
      String stack = line.substring(0, line.lastIndexOf(' '));
      if (!stack.equals(UNCOVERED) && !stack.startsWith(QUEUED)) {
        long weight = Long.parseLong(line.substring(stack.length() + 1));
        totals = totals.plus(weight, List.of(stack.split(";", -1)).contains(method));
      }
    }
    return totals;
  }

  private Totals pprof(Path file) {
    Command pprof = Command.of(Oracles.program("go"), "tool", "pprof", "-top", "-nodefraction=0");
    switch (scene.event.unit()) {
      case BYTES -> pprof.with("-unit=B");
      case NANOSECONDS -> pprof.with("-unit=ns");
      default -> pprof.with("-sample_index=0");
    }
    Matcher sums =
        Pattern.compile("accounting for (\\d+)\\w*, \\S+ of (\\d+)\\w* total")
            .matcher(silent(pprof.with("-focus=^" + Pattern.quote(method) + "$", file)));
    assertThat(sums.find()).isTrue();
    return new Totals(Long.parseLong(sums.group(2)), Long.parseLong(sums.group(1)));
  }

  private Totals otf2(Path file) throws IOException {
    Path anchor = file.toString().endsWith(".otf2") ? file : unzip(file);
    String printed =
        silent(
            Command.of(
                Oracles.program("otf2-print"), "-Werror", "--unwind-calling-context", anchor));
    assertThat(printed.contains("INVALID")).as("otf2-print says INVALID").isFalse();
    Pattern weight = Pattern.compile("\\(\"weight\" <\\d+>; UINT64; (\\d+)\\)");
    Pattern frame = Pattern.compile('"' + Pattern.quote(method) + "[@\"]");
    List<String> samples = List.of(printed.split("\nCALLING_CONTEXT_SAMPLE", -1));
    Totals totals = Totals.NONE;
    for (String sample : samples.subList(1, samples.size())) {
      // A lock's time is there a second time, under its holders.
      if (sample.contains("; STRING; \"HOLDING\"") || sample.contains(QUEUED)) {
        continue;
      }
      Matcher found = weight.matcher(sample);
      totals =
          totals.plus(
              found.find() ? Long.parseLong(found.group(1)) : 1, frame.matcher(sample).find());
    }
    return totals;
  }

  /** Mission Control gives both totals, and the JDK's own tool must agree with the whole. */
  private Totals jfr(Path file) throws IOException, CouldNotLoadRecordingException {
    JfrEvents kind = JfrEvents.of(scene.event);
    Totals totals = Totals.NONE;
    for (IItemIterable items :
        JfrLoaderToolkit.loadEvents(file.toFile())
            .apply(ItemFilters.type(kind.types().split(",", -1)))) {
      for (IItem item : items) {
        IMCStackTrace stack =
            JfrAttributes.EVENT_STACKTRACE.getAccessor(items.getType()).getMember(item);
        boolean hasMethod =
            stack.getFrames().stream()
                .map(frame -> frame.getMethod())
                .map(called -> called.getType().getFullName() + "." + called.getMethodName())
                .toList() // So that every frame is named.
                .stream()
                .anyMatch(name -> name.endsWith(method));
        totals = totals.plus(kind.weight(items, item), hasMethod);
      }
    }
    String printed =
        silent(
            Command.of(Jdk.JDK17.tool("jfr"), "-J-XX:TieredStopAtLevel=1", "print", "--json")
                .with("--stack-depth", 1, "--events", kind.types(), file));
    assertThat(
            objects(parse(printed).getAsJsonObject("recording").get("events")).stream()
                .mapToLong(event -> kind.weight(event.getAsJsonObject("values")))
                .sum())
        .as("the total by jfr print")
        .isEqualTo(totals.all());
    assertThat(Inputs.read(file, Optional.empty()).count()).isEqualTo(totals.all());
    assertThat(byAsyncProfiler(file)).as("the total by the converter").isEqualTo(totals.all());
    return totals;
  }

  private long byAsyncProfiler(Path file) throws IOException {
    String flags =
        switch (scene.event) {
          case SNAPSHOT, THREAD_LIVE, FD_LIVE -> "--dot";
          case CPU, WALL -> "--" + scene.event;
          case NATIVE_ALLOC -> "--nativemem --total";
          case NATIVE_LIVE -> "--nativemem --leak --total";
          default -> "--" + scene.event + " --total";
        };
    Path collapsed = Path.of(file + ".collapsed");
    JfrToFlame.convert(
        file.toString(),
        collapsed.toString(),
        new Arguments((flags + " -o collapsed").split(" ", -1)));
    return collapsed(collapsed).all();
  }

  /** The types that an event is written as, and the field with their weight, if they have one. */
  private record JfrEvents(String types, String field) {
    static JfrEvents of(Event event) {
      return switch (event) {
        case ALLOC, LIVE -> new JfrEvents("jdk.ObjectAllocationSample", "weight");
        case NATIVE_ALLOC, NATIVE_LIVE -> new JfrEvents("profiler.Malloc", "size");
        case LOCK -> new JfrEvents("jdk.JavaMonitorEnter,jdk.ThreadPark", "duration");
        default -> new JfrEvents("jdk.ExecutionSample", "");
      };
    }

    long weight(JsonObject values) {
      return switch (field) {
        case "" -> 1;
        case "duration" -> Duration.parse(values.get(field).getAsString()).toNanos();
        default -> values.get(field).getAsLong();
      };
    }

    long weight(IItemIterable items, IItem item) {
      if (field.isEmpty()) {
        return 1;
      }
      IAccessorKey<?> key =
          items.getType().getAccessorKeys().keySet().stream()
              .filter(candidate -> candidate.getIdentifier().equals(field))
              .findAny()
              .orElseThrow();
      IQuantity value = (IQuantity) items.getType().getAccessor(key).getMember(item);
      return field.equals("duration")
          ? value.clampedLongValueIn(UnitLookup.NANOSECOND)
          : value.longValue();
    }
  }

  private long inOwnUnit(long value, String unit) {
    return unit.equals("nanoseconds") ? scene.fromNanos(value) : value;
  }

  private boolean isMethod(JsonObject frame) {
    return frame.get("name").getAsString().equals(method);
  }

  /** These tools tell of a damaged file only on standard error. */
  private static String silent(Command tool) {
    try (Child child = tool.start()) {
      String printed = child.awaitSuccess();
      assertThat(child.err()).isEmpty();
      return printed;
    }
  }

  private static Path unzip(Path zip) throws IOException {
    Path folder = Files.createTempDirectory(zip.getParent(), "archive");
    try (FileSystem inside = FileSystems.newFileSystem(zip);
        Stream<Path> entries = Files.walk(inside.getPath("/"))) {
      for (Path entry : entries.filter(Files::isRegularFile).toList()) {
        Path copy = Path.of(folder.toString(), entry.toString());
        Files.createDirectories(copy.getParent());
        Files.copy(entry, copy);
      }
    }
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(".otf2")).findAny().orElseThrow();
    }
  }

  private static JsonObject parse(String json) {
    return JsonParser.parseString(json).getAsJsonObject();
  }

  private static List<JsonObject> objects(JsonElement array) {
    return array.getAsJsonArray().asList().stream().map(JsonElement::getAsJsonObject).toList();
  }
}
