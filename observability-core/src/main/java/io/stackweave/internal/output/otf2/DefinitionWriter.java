package io.stackweave.internal.output.otf2;

import static io.stackweave.otf2.AttributeValue.INT32;
import static io.stackweave.otf2.AttributeValue.INT64;
import static io.stackweave.otf2.AttributeValue.STRING;
import static io.stackweave.otf2.AttributeValue.UINT32;
import static io.stackweave.otf2.AttributeValue.UINT64;
import static io.stackweave.otf2.AttributeValue.UINT8;
import static io.stackweave.otf2.GlobalDefinition.UNDEFINED;

import io.stackweave.Event;
import io.stackweave.Unit;
import io.stackweave.internal.definitions.ClassOrigin;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.vitals.Vitals;
import io.stackweave.internal.output.otf2.ChunkWriter.Written;
import io.stackweave.internal.output.otf2.DefinitionEncoder.Properties;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Maps a recording to global definitions. Every property follows the definition that it is of. */
final class DefinitionWriter {
  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final int NANO = -9;
  private static final int UNUSED = Integer.MIN_VALUE;
  private static final int MACHINE = 0;
  private static final int PROCESS = 0;
  private static final Location PLACEHOLDER = new Location("none", 0, 0, false, 0, -1, Map.of());

  private final Header header;
  private final Definitions definitions;
  private final Vitals vitals;
  private final Regions regions;
  private final DefinitionEncoder out;
  private final Map<Mapping, Integer> modules = new HashMap<>();
  private final Map<SourceCodeLocation, Integer> sources = new HashMap<>();
  private int nextSource;

  DefinitionWriter(Recording recording, Regions regions, ChunkWriter chunks) {
    this.header = recording.header();
    this.definitions = recording.definitions();
    this.vitals = recording.vitals();
    this.regions = regions;
    this.out = new DefinitionEncoder(chunks);
  }

  /** Writes what Enter and Leave events need. */
  void writeCommon(Timeline timeline, List<Written> eventFiles) throws IOException {
    Fields clock = out.fields().c64(NANOS_PER_SECOND).c64(0);
    out.define(Otf2.CLOCK_PROPERTIES, clock.c64(timeline.length()).c64(timeline.originNanos()));
    for (ThreadState state : Schema.STATE_STRINGS) {
      out.string(state.name());
    }
    process();
    List<Location> threads = definitions.locations();
    for (int id = 0; id < eventFiles.size(); id++) {
      location(id, threads.isEmpty() ? PLACEHOLDER : threads.get(id), eventFiles.get(id));
    }
    for (int id = 0; id < regions.count(); id++) {
      region(id, regions.firstFrame(id));
    }
  }

  /** Writes what samples need besides, but for their calling contexts. */
  void writeForSamples() throws IOException {
    long period = header.generator().intervalNanos();
    Fields generator = out.fields().c32(0).c32(out.string(header.event().toString()));
    if (period == 0) {
      generator
          .u8(Otf2.MODE_COUNT)
          .u8(Otf2.BASE_DECIMAL)
          .c64(0)
          .c64(Math.max(1, header.generator().interval()));
    } else {
      generator.u8(Otf2.MODE_TIME).u8(Otf2.BASE_DECIMAL).c64(NANO).c64(period);
    }
    out.define(Otf2.INTERRUPT_GENERATOR, generator);
    attribute(Schema.INDEX, "index", UINT32, "The sample's place among those of all threads");
    attribute(Schema.STATE, "thread.state", STRING, "Java's thread state");
    Unit unit = header.generator().unit();
    String counted =
        unit == Unit.INTERVALS || header.event() == Event.SNAPSHOT ? "periods" : unit.toString();
    attribute(
        Schema.WEIGHT, "weight", UINT64, "How many " + counted + " it stands for; 1 if absent");
    attribute(Schema.TRACE_HIGH, "trace.id.hi", UINT64, "The first half of the trace id");
    attribute(Schema.TRACE_LOW, "trace.id.lo", UINT64, "The second half of the trace id");
    attribute(Schema.SPAN, "span.id", UINT64, "The span that was current");
    attribute(Schema.VIRTUAL_THREAD, "virtual.thread.id", UINT64, "The mounted virtual thread");
  }

  /**
   * Writes the calling contexts.
   *
   * @param compact whether a frame is described at its first context alone, which is all that our
   *     reader looks at
   */
  void writeContexts(boolean compact) throws IOException {
    int frameName = out.string(Schema.FRAME);
    int[] sourceOf = new int[definitions.frames().size()];
    Arrays.fill(sourceOf, UNUSED);
    int id = 0;
    for (; id < definitions.contextCount(); id++) {
      int frame = definitions.frameId(id);
      if (compact && sourceOf[frame] != UNUSED) {
        out.context(
            id, regions.ofFrame(frame), sourceOf[frame], definitions.parent(id), frameName, frame);
      } else {
        sourceOf[frame] = describedContext(id, frame, definitions.parent(id), frameName);
      }
    }
    // Only a context can hold a frame, so one that no context uses gets a root of its own.
    for (int frame = 0; frame < sourceOf.length; frame++) {
      if (sourceOf[frame] == UNUSED) {
        describedContext(id++, frame, UNDEFINED, frameName);
      }
    }
  }

  private void process() throws IOException {
    Fields machine = out.fields().c32(MACHINE).c32(out.string(header.host()));
    out.define(Otf2.SYSTEM_TREE_NODE, machine.c32(out.string("machine")).c32(UNDEFINED));
    Fields group = out.fields().c32(PROCESS).c32(out.string("java " + header.pid()));
    out.define(Otf2.LOCATION_GROUP, group.u8(Otf2.GROUP_PROCESS).c32(MACHINE).c32(UNDEFINED));
    Properties process = out.properties(Otf2.LOCATION_GROUP_PROPERTY, PROCESS);
    process.put(Schema.ID, INT64, header.id());
    process.put(Schema.START, INT64, header.startNanos());
    process.put(Schema.DURATION, INT64, header.durationNanos());
    process.put(Schema.LOST, INT64, header.lost());
    process.put(Schema.REASON, header.reason());
    process.put(Schema.THREADS, UINT32, definitions.locations().size());
    process.put(Schema.CONTEXTS, UINT32, definitions.contextCount());
    process.put(Schema.PID, INT64, header.pid());
    process.putUnless(-1, Schema.PROCESS_CPU, INT64, header.processCpuNanos());
    process.put(Schema.VM, header.vm());
    for (int i = 0; i < header.notes().size(); i++) {
      process.put(Schema.NOTE + i, header.notes().get(i));
    }
    for (Map.Entry<String, String> property : header.properties().entrySet()) {
      process.put(Schema.PROPERTY_PREFIX + property.getKey(), property.getValue());
    }
    VitalsProperties.write(vitals, header.startNanos(), process);
    for (int id = 0; id < regions.count(); id++) {
      Mapping module = regions.firstFrame(id).region().mapping();
      if (module != null && !modules.containsKey(module)) {
        String prefix = Schema.MODULE_PREFIX + modules.size();
        modules.put(module, modules.size());
        process.put(prefix + Schema.MODULE_NAME, module.name());
        process.put(prefix + Schema.MODULE_PATH, module.path());
        process.put(prefix + Schema.MODULE_BUILD_ID, module.buildId());
        process.put(prefix + Schema.MODULE_HASH, module.fileHash());
        process.put(prefix + Schema.MODULE_START, UINT64, module.start());
        process.put(prefix + Schema.MODULE_LIMIT, UINT64, module.limit());
        process.put(prefix + Schema.MODULE_OFFSET, UINT64, module.fileOffset());
      }
    }
  }

  private void location(int id, Location thread, Written events) throws IOException {
    Fields fields = out.fields().c64(id).c32(out.string(thread.name()));
    fields.u8(Otf2.LOCATION_CPU_THREAD).c64(events.records()).c32(PROCESS);
    out.define(Otf2.LOCATION, fields);
    Properties properties = out.properties(Otf2.LOCATION_PROPERTY, id);
    properties.put(Schema.TID, INT32, thread.tid());
    properties.putUnless(0, Schema.JAVA_ID, INT64, thread.javaId());
    properties.putUnless(0, Schema.DAEMON, UINT8, thread.daemon() ? 1 : 0);
    properties.putUnless(0, Schema.PRIORITY, INT32, thread.priority());
    properties.putUnless(-1, Schema.THREAD_CPU, INT64, thread.cpuNanos());
    properties.put(Schema.EVENTS_CRC, UINT32, events.crc());
    for (Map.Entry<String, String> property : thread.properties().entrySet()) {
      properties.put(Schema.PROPERTY_PREFIX + property.getKey(), property.getValue());
    }
  }

  private void region(int id, Frame frame) throws IOException {
    Mapping module = frame.region().mapping();
    String description = frame.kind().isJava() ? "java" : frame.kind().toString();
    String file = module == null ? frame.source().file() : module.name();
    int role = frame.kind() == FrameKind.GAP ? Otf2.ROLE_ARTIFICIAL : Otf2.ROLE_FUNCTION;
    Fields fields = out.fields().c32(id).c32(out.string(frame.name()));
    fields.c32(out.string(description)).u8(0).c32(out.string(file)).c32(0).c32(0);
    fields.c32(out.string(frame.region().canonicalName()));
    out.define(Otf2.REGION, fields.u8(role).u8(Otf2.PARADIGM_SAMPLING).c32(0));
  }

  private void attribute(int id, String name, int type, String description) throws IOException {
    Fields fields = out.fields().c32(id).c32(out.string(name));
    out.define(Otf2.ATTRIBUTE, fields.u8(type).c32(out.string(description)));
  }

  /** Returns the id of its source code location. */
  private int describedContext(int id, int frameId, int parent, int frameName) throws IOException {
    Frame frame = definitions.frames().get(frameId);
    int source = source(frame.source());
    out.context(id, regions.ofFrame(frameId), source, parent, frameName, frameId);
    Properties properties = out.properties(Otf2.CALLING_CONTEXT_PROPERTY, id);
    properties.put(Schema.KIND, frame.kind().toString());
    properties.putUnless(0, Schema.INLINED, UINT8, frame.inlined() ? 1 : 0);
    properties.putUnless(-1, Schema.BCI, INT32, frame.bci());
    properties.putUnless(0, Schema.TIER, INT32, frame.tier());
    properties.putUnless(0, Schema.ADDRESS, UINT64, frame.address());
    properties.putUnless(0, Schema.LINE, INT32, Math.min(0, frame.source().line()));
    properties.putUnless(
        -1, Schema.MODULE, UINT32, modules.getOrDefault(frame.region().mapping(), -1));
    if (!frame.origin().equals(ClassOrigin.UNKNOWN)) {
      properties.put(Schema.OWNER, frame.origin().owner().toString());
      properties.put(Schema.SOURCE, frame.origin().source());
    }
    return source;
  }

  /** OTF2's lines are unsigned, so a native method's negative one is a property of the context. */
  private int source(SourceCodeLocation source) throws IOException {
    if (source.equals(SourceCodeLocation.UNKNOWN)) {
      return UNDEFINED;
    }
    Integer known = sources.get(source);
    if (known != null) {
      return known;
    }
    if (sources.size() == DefinitionEncoder.REMEMBERED) {
      sources.clear();
    }
    Fields fields = out.fields().c32(nextSource).c32(out.string(source.file()));
    out.define(Otf2.SOURCE_CODE_LOCATION, fields.c32(Math.max(0, source.line())));
    sources.put(source, nextSource);
    return nextSource++;
  }
}
